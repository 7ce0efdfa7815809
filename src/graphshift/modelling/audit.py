"""What is in a user's file, what is wrong with it, and how its splits differ. The keys of `inspect --json`."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pydantic import BaseModel

from graphshift.datasets.file import ENVIRONMENT, File
from graphshift.errors import UserError
from graphshift.graphs.store import Graph, GraphStore, write_store
from graphshift.inputs.base import Rejected, listed
from graphshift.settings.shared import SplitSettings
from graphshift.splits.options import resolve_split
from graphshift.splits.parts import class_counts, make_split, require_scorable
from graphshift.splits.rules import UNUSED, Population, assign_parts

SIMILARITY_SAMPLE = 500


class Rejection(BaseModel):
    line: int
    reason: str


class Copies(BaseModel):
    lines: list[int]
    targets: list[str | float]
    conflicting: bool


class PartSummary(BaseModel):
    graphs: int
    class_counts: dict[str, int]
    target_mean: float | None = None
    target_sd: float | None = None
    mean_nodes: float | None = None
    mean_edges: float | None = None
    scaffolds: int | None = None
    new_scaffold_share: float | None = None  # of its molecules, those whose scaffold is not in train
    environments: int | None = None
    new_environment_share: float | None = None
    nearest_similarity: float | None = None  # the median Tanimoto similarity to the nearest training molecule


class Audit(BaseModel):
    """rows = usable + rejected + empty targets. Every list of lines counts in `unit`."""

    path: str
    unit: str
    target: str
    smiles: str | None
    task: str
    metric: str
    positive: str | None
    rows: int = 0
    usable: int = 0
    rejected: list[Rejection] = []
    empty_targets: int = 0
    empty_target_lines: list[int] = []
    class_counts: dict[str, int] = {}
    overall: PartSummary | None = None
    duplicates: list[Copies] = []
    conflicting_labels: int = 0  # how many of `duplicates` disagree
    salts: int | None = None  # rows of several fragments
    shared_parents: list[Copies] = []  # different forms of one molecule
    empty_scaffold: int | None = None
    remarks: list[str] = []
    split: dict[str, Any]
    split_problem: str | None = None  # why `fit` would stop at this split
    parts: dict[str, PartSummary] = {}
    unused_lines: list[int] = []  # usable, but in no part
    overlap: dict[str, int] = {}  # for a pair such as "train/test", the molecules in both


def audit(settings: File.Settings, split: SplitSettings | Mapping[str, Any] | None = None) -> Audit:
    """Reads and splits with the pipeline's own code, and leaves no file behind."""
    source = File(settings)
    schema, data = source.schema(), source.input
    resolved = resolve_split(SplitSettings.model_validate(split or {}), source)
    found = Audit(
        path=str(data.path),
        unit=data.unit,
        target=data.header[source.target.column].strip(),
        smiles=data.header[at].strip() if (at := getattr(data, "smiles_column", None)) is not None else None,
        task="classification" if schema.classes else "regression",
        metric=schema.metric,
        positive=schema.classes[1] if len(schema.classes) == 2 else None,
        class_counts=dict.fromkeys(schema.classes, 0),
        remarks=list(data.remarks),
        split=resolved.model_dump(exclude_none=True),
    )
    with TemporaryDirectory(prefix="graphshift-") as folder:
        store = write_store(Path(folder), schema, _tallied(source, found))
        if found.usable:
            graphs = Population(store, source)
            _add_contents(found, graphs)
            _add_split(found, graphs, resolved)
        else:
            found.split_problem = "No row is usable, so there is nothing to split."
    return found


def _tallied(source: File, found: Audit) -> Iterator[Graph]:
    for row, outcome in source.outcomes():
        found.rows += 1
        if isinstance(outcome, Rejected):
            found.rejected.append(Rejection(line=row.line, reason=str(outcome)))
        elif outcome is None:
            found.empty_targets += 1
            found.empty_target_lines.append(row.line)
        else:
            found.usable += 1
            yield outcome


def _add_contents(found: Audit, graphs: Population) -> None:
    found.overall = _summary(graphs, np.arange(found.usable), None)
    found.class_counts = found.overall.class_counts
    if rare := [label for label, count in found.class_counts.items() if count < 3]:
        found.remarks.append(f"Classes with too few rows to be in every part, perhaps misspelt: {listed(rare)}.")
    found.duplicates = [_copies(graphs, ids) for ids in _repeated(graphs.copies)]
    found.conflicting_labels = sum(each.conflicting for each in found.duplicates)
    if graphs.store.schema.molecules:
        structures = [graphs.structures[line] for line in graphs.lines]
        found.salts = sum(each.has_fragments for each in structures)
        found.empty_scaffold = sum(not each.scaffold for each in structures)
        forms = (ids for ids in _repeated(graphs.parents) if len(set(graphs.copies[ids])) > 1)
        found.shared_parents = [_copies(graphs, ids) for ids in forms]


def _repeated(groups: np.ndarray) -> list[np.ndarray]:
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    return [ids for ids in members if len(ids) > 1]


def _copies(graphs: Population, ids: np.ndarray) -> Copies:
    classes = graphs.store.schema.classes
    targets = [classes[y] if classes else y for y in graphs.store["y"][ids].tolist()]
    return Copies(lines=[graphs.lines[at] for at in ids], targets=targets, conflicting=len(set(targets)) > 1)


def _add_split(found: Audit, graphs: Population, settings: SplitSettings) -> None:
    try:
        assigned = assign_parts(graphs, settings)
        split = make_split(graphs.store, settings, assigned)
        found.parts = {part: _summary(graphs, ids, split["train"]) for part, ids in split.items()}
        found.unused_lines = [graphs.lines[at] for at in np.flatnonzero(assigned == UNUSED)]
        for first, second in combinations(split, 2):
            if shared := len(np.intersect1d(graphs.parents[split[first]], graphs.parents[split[second]])):
                found.overlap[f"{first}/{second}"] = shared
        require_scorable(Path(found.path).name, graphs.store, split, settings)
    except UserError as error:
        found.split_problem = str(error)


def _summary(graphs: Population, ids: np.ndarray, train: np.ndarray | None) -> PartSummary:
    store = graphs.store
    summary = PartSummary(graphs=len(ids), class_counts=class_counts(store, ids))
    if not len(ids):
        return summary
    summary.mean_nodes, summary.mean_edges = (
        float(np.diff(store[ptr])[ids].mean()) for ptr in ("node_ptr", "edge_ptr")
    )
    if not store.schema.classes:
        summary.target_mean, summary.target_sd = float(store["y"][ids].mean()), float(store["y"][ids].std())

    def kinds(values: np.ndarray) -> tuple[int, float | None]:
        new_share = None if train is None else float(np.isin(values[ids], values[train], invert=True).mean())
        return len(np.unique(values[ids])), new_share

    if ENVIRONMENT in store.schema.columns:
        summary.environments, summary.new_environment_share = kinds(store[f"column.{ENVIRONMENT}"])
    if store.schema.molecules:
        summary.scaffolds, summary.new_scaffold_share = kinds(graphs.scaffolds)
        if train is not None and len(train) > 1:
            summary.nearest_similarity = _nearest_similarity(store, ids, train)
    return summary


def _nearest_similarity(store: GraphStore, ids: np.ndarray, train: np.ndarray) -> float:
    """The median over a sample of `ids` of max_b |a & b| / |a | b|, for fingerprint bits, b in train and not a."""
    sample = np.sort(np.random.default_rng(0).permutation(ids)[:SIMILARITY_SAMPLE])
    bits = (store["graph.fingerprint"][sample] > 0).astype(np.float32)
    best = np.zeros(len(sample))
    for block in np.array_split(train, len(train) // 4096 + 1):
        others = (store["graph.fingerprint"][block] > 0).astype(np.float32)
        shared = bits @ others.T  # [sample, block]
        similarity = shared / np.maximum(bits.sum(1)[:, None] + others.sum(1) - shared, 1)
        best = np.maximum(best, np.where(sample[:, None] == block, 0, similarity).max(1))
    return float(np.median(best))
