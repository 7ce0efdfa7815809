"""python tools/scaffold_ranks.py HIV.csv > src/graphshift/datasets/building/hiv_scaffold_ranks.txt

It needs an environment of its own, with `rdkit==2022.9.5` and `numpy<2`. Later versions spell some 350 scaffolds
otherwise, which changes their order and with it half of GOOD's concept test.
"""

import csv
import sys
from pathlib import Path

from rdkit import Chem, rdBase
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

VERSION = "2022.09.5"

if __name__ == "__main__":
    if rdBase.rdkitVersion != VERSION:
        sys.exit(f"error: this needs RDKit {VERSION}, and found {rdBase.rdkitVersion}.")
    with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
        scaffolds = [MurckoScaffoldSmiles(mol=Chem.MolFromSmiles(row["smiles"])) for row in csv.DictReader(file)]
    ranks = {scaffold: rank for rank, scaffold in enumerate(sorted(set(scaffolds)))}
    print(f"# For each row of MoleculeNet's HIV.csv, the rank of its Murcko scaffold's SMILES by RDKit {VERSION}.")
    print(*(ranks[scaffold] for scaffold in scaffolds), sep="\n")
