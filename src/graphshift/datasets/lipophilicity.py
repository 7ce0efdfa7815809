from graphshift.datasets.building.molecule_tables import MoleculeNet, from_moleculenet


class Lipophilicity(MoleculeNet):
    """logD at pH 7.4 of 4,200 molecules from ChEMBL, split by scaffold."""

    name = "lipophilicity"
    ogb_name = "ogbg-mollipo"
    upstream = from_moleculenet("Lipophilicity.csv", "aed41590cb30609d51d8e08ad3ff06495a76e80e211358801f596b10da69bacd")
    targets = ("exp",)
