"""The stages that make data: download, prepare, split and derive."""

import shutil
from pathlib import Path

import numpy as np

from graphshift.datasets.base import Source
from graphshift.errors import UserError
from graphshift.files import remove_drafts, replacing
from graphshift.graphs.store import GraphStore
from graphshift.registry import DERIVED, SOURCES
from graphshift.settings.shared import SplitSettings
from graphshift.splits.folds import make_folds
from graphshift.splits.parts import class_counts, make_split, require_scorable
from graphshift.splits.population import Population
from graphshift.splits.rules import assign_parts
from graphshift.study.plan import DOWNLOADS, Dataset, Derived
from graphshift.study.records import FEATURES, FOLDS, SPLIT, Record, record_path
from graphshift.tensor_files import read_tensors, write_tensors


def download(source: str, smiles: bool = False) -> None:
    """The files that the source's graphs need, or with `smiles` those that only their SMILES do."""
    for upstream in SOURCES[source].smiles_upstream if smiles else SOURCES[source].upstream:
        from graphshift.datasets.building.download import fetch  # only a real source pays for the network code

        fetch(upstream, DOWNLOADS)


def _source_of(dataset: Dataset) -> Source:
    source_class = SOURCES[dataset.source]
    return source_class(source_class.Settings(**dataset.settings))


def prepare(dataset: Dataset) -> None:
    if dataset.missing_dependencies:
        raise UserError("\n".join(dataset.missing_dependencies))
    record = _new_record(dataset)
    download(dataset.source)  # normally just checks the files again
    source = _source_of(dataset)
    scratch = dataset.folder / "scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    remove_drafts(dataset.folder)
    store = source.write(dataset.folder, DOWNLOADS, scratch)
    _finish(record, store)
    shutil.rmtree(scratch)


def adopt(dataset: Dataset, built: Path) -> None:
    """In place of `prepare`, take a store that was just built from the same file and settings."""
    if record_path(folder := dataset.folder, "prepare").exists():
        return
    for file in built.iterdir():
        with replacing(folder / file.name) as draft:
            shutil.move(file, draft)
    _finish(_new_record(dataset), GraphStore(folder))


def _new_record(dataset: Dataset) -> Record:
    return Record(stage="prepare", name=dataset.name, params={"source": dataset.source, **dataset.settings})


def _finish(record: Record, store: GraphStore) -> None:
    sizes = {"graphs": len(store), "nodes": len(store["x"]), "edges": len(store["edges"])}
    record.finish(store.folder, sizes, checksum=store.checksum)


def split(dataset: Dataset) -> None:
    record = Record(stage="split", name=dataset.name, params={"data": dataset.folder.as_posix(), **dataset.split})
    store = GraphStore(dataset.folder)
    settings = SplitSettings(**dataset.split)
    graphs = Population(store, _source_of(dataset))
    assigned = None if settings.by in (None, "source") else assign_parts(graphs, settings)
    parts = make_split(store, settings, assigned, lambda: graphs.parents)
    require_scorable(dataset.name, store, parts, settings)
    write_tensors(dataset.split_folder / SPLIT, parts)
    if settings.folds:
        write_tensors(dataset.split_folder / FOLDS, {"fold": make_folds(graphs, settings, parts)})
    sizes: dict[str, float] = {}
    for part, ids in parts.items():
        sizes[f"{part}_graphs"] = len(ids)
        sizes[f"{part}_mean_nodes"] = float(np.diff(store["node_ptr"])[ids].mean())
        sizes[f"{part}_mean_edges"] = float(np.diff(store["edge_ptr"])[ids].mean())
    record.finish(dataset.split_folder, sizes, classes={part: class_counts(store, ids) for part, ids in parts.items()})


def derive(dataset: Dataset, derived: Derived) -> None:
    params = {"data": dataset.folder.as_posix(), **derived.settings}
    record = Record(stage="derive", name=f"{dataset.name} {derived.name}", params=params)
    record.params |= {"split": dataset.split} if derived.reads_split else {}
    derivation = DERIVED[derived.name]
    parts = read_tensors(dataset.split_folder / SPLIT)[0] if derived.reads_split else {}
    if derived.reads_smiles:
        for smiles in (False, True):
            download(dataset.source, smiles)
        computed = derivation.from_smiles(_source_of(dataset).smiles_in(GraphStore(dataset.folder), DOWNLOADS))
    else:
        computed = derivation.compute(derivation.Settings(**derived.settings), GraphStore(dataset.folder), parts)
    write_tensors(derived.folder / FEATURES, computed.arrays, computed.header)
    record.finish(derived.folder, computed.metrics)
