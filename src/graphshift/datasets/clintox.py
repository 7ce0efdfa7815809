from pathlib import Path

from graphshift.datasets.building.molecule_tables import MoleculeNet, Row, from_moleculenet

REFUSED = (7, 302, 1219, 1220)  # rows, from 0


class ClinTox(MoleculeNet):
    """Approval by the FDA, and toxicity in clinical trials, of 1,480 drugs, split by scaffold."""

    name = "clintox"
    ogb_name = "ogbg-molclintox"
    upstream = from_moleculenet("clintox.csv", "9999816e760dd838358b5d88e81cea2fc062be4458ffa412ceecdba4f88a67b6")
    classes = ("no", "yes")
    targets = ("FDA_APPROVED", "CT_TOX")

    def rows(self, downloads: Path) -> list[Row]:
        """Without the four that RDKit refuses. They are named, so that another RDKit makes the same split."""
        return [row for number, row in enumerate(super().rows(downloads)) if number not in REFUSED]
