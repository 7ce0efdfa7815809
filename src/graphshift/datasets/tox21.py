from graphshift.datasets.building.molecule_tables import MoleculeNet, from_moleculenet


class Tox21(MoleculeNet):
    """Twelve toxicity assays on 7,831 molecules, with gaps, split by scaffold."""

    name = "tox21"
    ogb_name = "ogbg-moltox21"
    upstream = from_moleculenet("tox21.csv", "7d7e7facd853a63e79ddce4e9c3fcb7a0d83a1c300b603031c0f2c64fbe77761")
    classes = ("inactive", "active")
    targets = (
        *("NR-AR", "NR-AR-LBD", "NR-AhR", "NR-Aromatase", "NR-ER", "NR-ER-LBD", "NR-PPAR-gamma"),  # nuclear receptors
        *("SR-ARE", "SR-ATAD5", "SR-HSE", "SR-MMP", "SR-p53"),  # stress responses
    )
