from graphshift.datasets.building.molecule_tables import MoleculeNet, from_moleculenet


class SIDER(MoleculeNet):
    """The side effects of 1,427 drugs in 27 organ classes (Kuhn et al., 2016), split by scaffold."""

    name = "sider"
    ogb_name = "ogbg-molsider"
    upstream = from_moleculenet("sider.csv", "8e7175d0953a4dad444e5967feed30a9ceee615e989674c6460bc1310eb4d0e8")
    classes = ("absent", "reported")
    targets = tuple(f"SIDER{number}" for number in range(1, 28))
