"""GOOD-HIV (Gui et al., 2022): the molecules of `molhiv`, under GOOD's splits."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from graphshift.datasets.building.good_splits import ENVIRONMENT, ENVIRONMENTS, Shift, environment_column, good_splits
from graphshift.datasets.molhiv import Molhiv
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph

# GOOD sorts scaffolds by their SMILES, which each RDKit spells in its own way. tools/scaffold_ranks.py made this file.
SCAFFOLD_RANKS = Path(__file__).parent / "building" / "hiv_scaffold_ranks.txt"


class GOODHIV(Molhiv):
    """The 41,127 molecules of an HIV screen, split by scaffold or by size as the GOOD benchmark does."""

    name = "good-hiv"

    class Settings(Molhiv.Settings):
        domain: Literal["scaffold", "size"] = "scaffold"  # what differs between the parts
        # Test has new domains, or the domain's link to the label changes, or the split is random.
        shift: Shift = "covariate"

    settings: Settings

    def schema(self) -> Schema:
        return super().schema().model_copy(update={"columns": {ENVIRONMENT: environment_column(ENVIRONMENTS)}})

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        molecules, by_size = list(super().graphs(downloads, scratch)), self.settings.domain == "size"
        keys = [len(each.x) for each in molecules] if by_size else np.loadtxt(SCAFFOLD_RANKS, int).tolist()
        split = good_splits(keys, [int(each.y) for each in molecules], is_descending=by_size)[self.settings.shift]
        part_of = {row: part for part, rows in split.parts.items() for row in rows}
        for row, molecule in enumerate(molecules):
            yield replace(molecule, part=part_of[row], columns={ENVIRONMENT: split.environment_of(row, part_of[row])})
