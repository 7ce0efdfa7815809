"""One molecule has one graph, however it is written."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from graphshift.inputs.molecules import graph_of
from graphshift.inputs.parsing import for_predicting, for_training
from tests.spellings import AWKWARD, respellings
from tests.user_files import source_of, split_lines, write_table


def arrays(smiles, how):
    graph = graph_of(for_predicting(smiles, how))
    return [each.tolist() for each in (graph.x, graph.edge_index, graph.edge_attr, graph.notes["fingerprint"])]


@pytest.mark.parametrize("how", ["none", "cleanup", "tautomers"])
@given(smiles=st.sampled_from(AWKWARD), seed=st.integers(1, 10_000))
def test_a_respelt_molecule_has_the_same_features(how, smiles, seed):
    for spelling in respellings(smiles, seed):
        assert arrays(spelling, how) == arrays(smiles, how), spelling


@pytest.mark.parametrize("smiles", AWKWARD)
def test_the_cleanup_is_rdkits_and_training_sees_what_predicting_does(smiles):
    graph, structure = for_training(smiles, "cleanup")
    assert structure.smiles == Chem.MolToSmiles(rdMolStandardize.Cleanup(Chem.MolFromSmiles(smiles)))
    assert graph.x.tolist() == arrays(smiles, "cleanup")[0]


@pytest.mark.parametrize(
    ("first", "second", "how"),
    [
        ("[2H]C([2H])([2H])Oc1ccncc1", "COc1ccncc1", "cleanup"),
        ("[H]/N=C(\\N)c1ccncc1", "N=C(N)c1ccncc1", "cleanup"),
        ("CS(=O)c1ccccc1", "C[S+]([O-])c1ccccc1", "cleanup"),
        ("CC(=O)O[Na]", "CC(=O)[O-].[Na+]", "cleanup"),
        ("[CH3:1][CH2:7]O", "CCO", "none"),
        ("Oc1ccncn1", "O=c1ccnc[nH]1", "tautomers"),
    ],
)
def test_forms_of_one_molecule_become_one(first, second, how):
    assert arrays(first, how) == arrays(second, how)


@pytest.mark.parametrize("how", ["none", "cleanup", "tautomers"])
def test_mirror_images_stay_different(how):
    assert arrays("C[C@H](N)C(=O)O", how) != arrays("C[C@@H](N)C(=O)O", how)


def test_mirror_images_share_a_side_of_a_scaffold_split_once_standardised(tmp_path):
    rings = [f"C1{'C' * size}{atom}1" for size in range(2, 7) for atom in "CNOS"]
    smiles = [f"CN2CCC[C{hand}H]2{ring}" for hand in ("@", "@@") for ring in rings]
    path = write_table(tmp_path / "a.csv", smiles=smiles, y=np.arange(40) / 8)

    def parted(how):
        parts = split_lines(source_of(path, target="y", standardise=how), "scaffold", tmp_path)
        part_of = {line - 2: part for part, lines in parts.items() for line in lines}
        return sum(part_of[at] != part_of[at + 20] for at in range(20))

    assert (parted("cleanup"), parted("none") > 0) == (0, True)
