"""What a run was given: its settings, and the sizes of its split."""

from typing import Any

from graphshift.graphs.schema import PARTS
from graphshift.study.plan import Cell, Dataset
from graphshift.study.records import find_record

GROUPS = ("settings", "model", "training", "data", "split")


def settings_of(cell: Cell) -> dict[str, Any]:
    """By names such as `model.width`. Until its trials end, a tuned cell has only those of its data set."""
    own = (cell.settings, cell.network, cell.training) if cell.is_chosen else ({}, {}, {})
    groups = zip(GROUPS, (*own, cell.dataset.settings, cell.dataset.split), strict=True)
    return {f"{group}.{key}": value for group, values in groups for key, value in values.items()}


def split_sizes(dataset: Dataset) -> dict[str, int | None]:
    """The graphs of each part. None for a part that the split lacks, and for all where the split is not on disk."""
    record = find_record(dataset.split_folder, "split")
    sizes = record.metrics if record else {}
    return {part: int(sizes[key]) if (key := f"{part}_graphs") in sizes else None for part in PARTS}
