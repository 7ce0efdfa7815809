"""What became of each row of a user's file. It lies beside the store, so that no later stage parses the file again."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from graphshift.files import damaged, read_json, write_json
from graphshift.inputs.base import Structure

LEDGER = "rows.json"
Label = int | float | list[int] | list[float]  # a list has a value for each end point


@dataclass
class Ledger:
    # The first three have an entry for each usable row. Rows that were merged share a graph.
    lines: list[int] = field(default_factory=list)
    graphs: list[int] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    # By line, in order. Labelled rows that RDKit refuses only for a valence are here too, though in no store.
    structures: dict[int, Structure] = field(default_factory=dict)
    rejected: dict[int, str] = field(default_factory=dict)  # each line's reason
    empty: list[int] = field(default_factory=list)  # the lines without a target

    def medians(self) -> np.ndarray:
        """Of the amounts that each graph's rows give: [graphs], or [graphs, end points]."""
        labels, groups = np.array(self.labels, float), members_of(np.array(self.graphs))
        medians = labels[[rows[0] for rows in groups]]
        for number, rows in enumerate(groups):
            if len(rows) > 1:
                medians[number] = np.ma.filled(np.ma.median(np.ma.masked_invalid(labels[rows]), axis=0), np.nan)
        return medians

    def write(self, folder: Path) -> None:
        structures = [(line, each.smiles, each.parent, each.scaffold) for line, each in self.structures.items()]
        labels = np.array(self.labels)
        rest = {"labels": np.where(np.isnan(labels), None, labels).tolist(), "rejected": list(self.rejected.items())}  # type: ignore[call-overload]
        write_json(folder / LEDGER, vars(self) | {"structures": structures} | rest, indent=None)

    @classmethod
    def read(cls, folder: Path) -> "Ledger":
        found = read_json(folder / LEDGER)
        try:
            labels = np.array(found["labels"])
            labels = labels.astype(float) if labels.dtype == object else labels
            structures = {line: Structure(*texts) for line, *texts in found["structures"]}
            rejected = dict(found["rejected"])
            return cls(found["lines"], found["graphs"], labels.tolist(), structures, rejected, found["empty"])
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(folder / LEDGER, repr(error)) from None


def members_of(groups: np.ndarray) -> list[np.ndarray]:
    """For each of the numbers from 0, the places that hold it."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
