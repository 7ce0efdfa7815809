from graphshift.datasets.building.molecule_tables import MoleculeNet, from_moleculenet


class FreeSolv(MoleculeNet):
    """The free energy of hydration of 642 molecules, in kcal/mol (Mobley and Guthrie, 2014), split by scaffold."""

    name = "freesolv"
    ogb_name = "ogbg-molfreesolv"
    upstream = from_moleculenet("SAMPL.csv", "ab5895d914ee87cb563bd7b9611e869527bba45bec6b014d34dc495a0f9dcb72")
    targets = ("expt",)
