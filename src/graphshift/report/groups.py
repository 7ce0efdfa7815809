"""Which test graphs were drawn together. A split by scaffold or by group deals out whole groups, not single graphs.

A split's file holds no groups, so they are found again here.
"""

from dataclasses import dataclass

import numpy as np

from graphshift.datasets.building.partitions import codes
from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.inputs.cells import plain_name
from graphshift.registry import SOURCES
from graphshift.study.plan import Dataset
from graphshift.study.records import SPLIT
from graphshift.tensor_files import read_tensors

# How the authors of a source split it.
SOURCE_RULES = dict.fromkeys(("molhiv", "esol", "freesolv", "lipophilicity", "tox21", "sider", "clintox"), "scaffold")
SOURCE_RULES |= {"drugood-ec50-assay": "group"}


@dataclass(frozen=True)
class Groups:
    unit: str  # `scaffold`, `group` or `graph`
    of_graphs: np.ndarray  # [test graphs], counted from 0
    shortfall: str = ""  # why these are single graphs, although the split has groups

    @property
    def count(self) -> int:
        return int(self.of_graphs.max()) + 1


def find_groups(dataset: Dataset, ids: np.ndarray) -> Groups:
    """`ids` are the test graphs' numbers in the store."""
    by, singly = dataset.split.get("by"), np.arange(len(ids))
    rule = _source_rule(dataset) if by == "source" and dataset.is_downloaded else by
    if rule not in ("scaffold", "group"):
        return Groups("graph", singly)
    try:
        found = _scaffolds(dataset, ids) if rule == "scaffold" else _column_values(dataset, ids)
    except UserError:
        needed = "the graph store" if rule == "scaffold" else "the graph store and the unchanged input file"
        return Groups("graph", singly, f"its {rule}s are unknown without {needed}")
    return Groups(rule, found) if found.any() else Groups("graph", singly, f"all its test graphs are of one {rule}")


def _source_rule(dataset: Dataset) -> str | None:
    if dataset.source == "good-hiv" and dataset.settings["shift"] == "covariate":  # its other splits draw single rows
        return dataset.settings["domain"]
    return SOURCE_RULES.get(dataset.source)


def _scaffolds(dataset: Dataset, ids: np.ndarray) -> np.ndarray:
    """From the stored atoms and bonds, since OGB's files give no SMILES and a user's file may have moved."""
    from graphshift.inputs.stored_molecules import scaffold_of  # other reports need not import RDKit

    store = GraphStore(dataset.folder)
    return codes(scaffold_of(store.graph(number)) for number in ids.tolist())


def _column_values(dataset: Dataset, ids: np.ndarray) -> np.ndarray:
    if dataset.split["by"] == "source":
        return codes(GraphStore(dataset.folder)[f"column.{dataset.columns[0]}"][ids].tolist())
    source, lines = SOURCES[dataset.source], GraphStore(dataset.folder)["graph.line"]
    data = source(source.Settings(**dataset.settings)).input
    column = data.index(dataset.split["column"])
    by_line = {row.line: plain_name(row.cells[column]) for row in data.unparsed_rows(column) if not row.problem}
    train = read_tensors(dataset.split_folder / SPLIT)[0]["train"]
    tested, trained = ([by_line.get(line) for line in lines[each].tolist()] for each in (ids, train))
    # Stored results can be redrawn long after their file was edited.
    if None in (*tested, *trained) or set(tested) & set(trained):
        raise UserError(f"{data.path} is no longer the file that was split.")
    return codes(tested)
