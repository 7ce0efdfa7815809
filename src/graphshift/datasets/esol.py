from graphshift.datasets.building.molecule_tables import MoleculeNet, from_moleculenet


class ESOL(MoleculeNet):
    """The solubility in water of 1,128 molecules, in log mol/l (Delaney, 2004), split by scaffold."""

    name = "esol"
    ogb_name = "ogbg-molesol"
    upstream = from_moleculenet(
        "delaney-processed.csv", "8c06a76f0c6487d29ab0f903e6a7a7139f189ab3c1178f159c8be8964602f189"
    )
    targets = ("measured log solubility in mols per litre",)
