"""What is in a user's file, what is wrong with it, and how its splits differ. The keys of `inspect --json`."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pydantic import BaseModel

from graphshift.datasets.building.ledger import members_of
from graphshift.datasets.file import ENVIRONMENT, File
from graphshift.errors import UserError
from graphshift.graphs.isomorphism import alike
from graphshift.graphs.store import GraphStore
from graphshift.inputs.base import listed
from graphshift.scoring.labels import is_known
from graphshift.settings.shared import SplitSettings
from graphshift.shift.similarity import Fingerprints
from graphshift.splits.options import resolve_split
from graphshift.splits.parts import class_counts, make_split, require_scorable
from graphshift.splits.population import Population
from graphshift.splits.rules import UNUSED, assign_parts

SIMILARITY_SAMPLE = 500


class Rejection(BaseModel):
    line: int
    reason: str


class Copies(BaseModel):
    lines: list[int]
    targets: list[Any]  # a class or an amount for each line; with several end points, a list of those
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
    encoding: str | None = None
    target: str
    end_points: dict[str, int] = {}  # if there are several, the usable rows that have a value for each
    features: list[str] = []
    standardise: str | None = None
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
    merged: int = 0  # usable rows that joined an earlier one
    noise_floor: dict[str, float] = {}  # for each end point, the pooled SD of one molecule's repeated amounts
    salts: int | None = None  # rows of several fragments
    shared_parents: list[Copies] = []  # different forms of one molecule
    empty_scaffold: int | None = None
    remarks: list[str] = []
    split: dict[str, Any]
    split_problem: str | None = None  # why `fit` would stop at this split
    parts: dict[str, PartSummary] = {}
    unused_lines: list[int] = []  # usable, but in no part
    overlap: dict[str, int] = {}  # for a pair such as "train/test", the molecules in both


def audit(data: File | File.Settings, split: SplitSettings | Mapping[str, Any] | None = None) -> Audit:
    """Reads and splits with the pipeline's own code, and leaves no file behind."""
    with TemporaryDirectory(prefix="graphshift-") as folder:
        return audit_into(Path(folder), data if isinstance(data, File) else File(data), split)


def audit_into(folder: Path, source: File, split: SplitSettings | Mapping[str, Any] | None) -> Audit:
    """Leaves the store in `folder`."""
    schema, data = source.schema(), source.input
    resolved = resolve_split(SplitSettings.model_validate(split or {}), source)
    store, ledger = source.read_into(folder)
    found = Audit(
        path=str(data.path),
        unit=data.unit,
        encoding=data.encoding,
        target=", ".join(source.target.names),
        features=list(schema.attributes),
        standardise=schema.standardise if schema.molecules else None,
        smiles=data.header[at].strip() if (at := getattr(data, "smiles_column", None)) is not None else None,
        task="classification" if schema.classes else "regression",
        metric=schema.metric,
        positive=schema.classes[1] if len(schema.classes) == 2 else None,
        rows=len(ledger.lines) + len(ledger.rejected) + len(ledger.empty),
        usable=len(ledger.lines),
        rejected=[Rejection(line=line, reason=reason) for line, reason in ledger.rejected.items()],
        empty_targets=len(ledger.empty),
        empty_target_lines=ledger.empty,
        class_counts=dict.fromkeys(schema.classes, 0),
        remarks=source.remarks,
        split=resolved.model_dump(exclude_none=True),
    )
    if found.usable:
        graphs = Population(store, source, ledger)
        copies = graphs.copies if schema.molecules else alike(store)
        _add_contents(found, graphs, copies, source.target.names)
        _add_split(found, graphs, resolved, graphs.parents if schema.molecules else copies)
    else:
        found.split_problem = "No row is usable, so there is nothing to split."
    return found


def _add_contents(found: Audit, graphs: Population, copies: np.ndarray, names: list[str]) -> None:
    schema, owners = graphs.store.schema, np.array(graphs.ledger.graphs)
    labels = np.array(graphs.ledger.labels).reshape(found.usable, -1)  # [rows, end points]
    found.overall = _summary(graphs, np.arange(len(graphs.store)), None)
    found.class_counts, found.merged = found.overall.class_counts, found.usable - len(graphs.store)
    found.end_points = dict(zip(schema.endpoints, is_known(labels).sum(0).tolist(), strict=False))
    if rare := [label for label, count in found.class_counts.items() if count < 3]:
        found.remarks.append(f"Classes with too few rows to be in every part, perhaps misspelt: {listed(rare)}.")
    repeated = _repeated(copies[owners])
    found.duplicates = [_copies(graphs, rows, labels) for rows in repeated]
    found.conflicting_labels = sum(each.conflicting for each in found.duplicates)
    if not schema.classes and not found.features:  # with features, one molecule's rows may be meant to differ
        floors = {name: _pooled_sd([labels[rows, at] for rows in repeated]) for at, name in enumerate(names)}
        found.noise_floor = {name: sd for name, sd in floors.items() if sd is not None}
    if schema.molecules:
        structures = [graphs.ledger.structures[line] for line in graphs.ledger.lines]
        found.salts = sum(each.has_fragments for each in structures)
        found.empty_scaffold = sum(not each.scaffold for each in structures)
        forms = (rows for rows in _repeated(graphs.parents[owners]) if len(set(copies[owners[rows]])) > 1)
        found.shared_parents = [_copies(graphs, rows, labels) for rows in forms]


def _repeated(groups: np.ndarray) -> list[np.ndarray]:
    return sorted((rows for rows in members_of(groups) if len(rows) > 1), key=lambda rows: rows[0])


def _pooled_sd(groups: list[np.ndarray]) -> float | None:
    """sqrt(sum of (y - its group's mean)^2 / sum of (group's size - 1)): the error of one measurement."""
    groups = [known for values in groups if len(known := values[is_known(values)]) > 1]
    if not groups:
        return None
    return float(np.sqrt(sum(each.var() * len(each) for each in groups) / sum(len(each) - 1 for each in groups)))


def _copies(graphs: Population, rows: np.ndarray, labels: np.ndarray) -> Copies:
    schema = graphs.store.schema
    columns = [
        [None if not is_known(y) else schema.classes_of(at)[y] if schema.classes else float(y) for y in values]
        for at, values in enumerate(labels[rows].T)
    ]
    return Copies(
        lines=[graphs.ledger.lines[at] for at in rows],
        targets=list(map(list, zip(*columns, strict=True))) if schema.endpoints else columns[0],
        conflicting=any(len(set(values) - {None}) > 1 for values in columns),
    )


def _add_split(found: Audit, graphs: Population, settings: SplitSettings, parents: np.ndarray) -> None:
    try:
        assigned = assign_parts(graphs, settings)
        split = make_split(graphs.store, settings, assigned, lambda: graphs.parents)
        found.parts = {part: _summary(graphs, ids, split["train"]) for part, ids in split.items()}
        if graphs.store.schema.molecules and len(train := split["train"]) > 1:
            known = Fingerprints(graphs.store["graph.fingerprint"][train] > 0)
            for part in (part for part, ids in split.items() if len(ids)):
                found.parts[part].nearest_similarity = _nearest_similarity(graphs.store, split[part], train, known)
        found.unused_lines = np.array(graphs.ledger.lines)[assigned[graphs.ledger.graphs] == UNUSED].tolist()
        for first, second in combinations(split, 2):
            if shared := len(np.intersect1d(parents[split[first]], parents[split[second]])):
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
    if not (store.schema.classes or store.schema.endpoints):
        summary.target_mean, summary.target_sd = float(store["y"][ids].mean()), float(store["y"][ids].std())

    def kinds(values: np.ndarray) -> tuple[int, float | None]:
        new_share = None if train is None else float(np.isin(values[ids], values[train], invert=True).mean())
        return len(np.unique(values[ids])), new_share

    if ENVIRONMENT in store.schema.columns:
        summary.environments, summary.new_environment_share = kinds(store[f"column.{ENVIRONMENT}"])
    if store.schema.molecules:
        summary.scaffolds, summary.new_scaffold_share = kinds(graphs.scaffolds)
    return summary


def _nearest_similarity(store: GraphStore, ids: np.ndarray, train: np.ndarray, known: Fingerprints) -> float:
    """The median over a sample of `ids` of max_b |a & b| / |a | b|, for fingerprint bits, b in train and not a."""
    sample = np.random.default_rng(0).permutation(ids)[:SIMILARITY_SAMPLE]
    bits = store["graph.fingerprint"]
    return float(np.median([known.similarity(bits[at] > 0).max(initial=0, where=train != at) for at in sample]))
