"""Keep what a method says its test predictions rest on, in a form small enough for a report to draw."""

from pathlib import Path

import numpy as np

from graphshift.estimators.base import Model
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import GraphStore
from graphshift.scoring.labels import one_label
from graphshift.scoring.metrics import roc_auc
from graphshift.study.records import EXPLANATIONS
from graphshift.tensor_files import Arrays, write_tensors

EXAMPLES_PER_CLASS = 4


def explain(model: Model, store: GraphStore, test: GraphSet, folder: Path) -> dict[str, float]:
    """Write the explanations file, if the method explains itself, and return its metrics."""
    explained = model.explain(test)
    metrics: dict[str, float] = {}
    arrays: Arrays = {}
    labels = one_label(test.labels) if store.schema.classes else np.zeros(len(test), np.int64)
    if "generated" in explained and store.schema.classes:
        metrics["generated_edges"] = float(explained["generated"].sum((1, 2)).mean() / 2)
        arrays |= _generated_by_class(explained["generated"], labels)
    if "edge_scores" in explained and "edge.motif" in store.arrays:
        graphs = [store.graph(number) for number in test.ids.tolist()]
        in_motif = np.concatenate([graph.edge_notes["motif"] for graph in graphs])
        if 0 < in_motif.sum() < len(in_motif):
            metrics["motif_auc"] = roc_auc(in_motif, explained["edge_scores"][:, None])
        scores = np.split(explained["edge_scores"], np.cumsum([graph.edge_index.shape[1] for graph in graphs])[:-1])
        for label in np.unique(labels):
            # The smallest graph of each class: chosen for legibility, and without a look at the scores.
            place = min(np.flatnonzero(labels == label), key=lambda place: len(graphs[place].x))
            arrays[f"example.{label}.edge_index"] = graphs[place].edge_index
            arrays[f"example.{label}.motif"] = graphs[place].edge_notes["motif"]
            arrays[f"example.{label}.scores"] = scores[place]
    if arrays:
        write_tensors(folder / EXPLANATIONS, arrays, {"classes": _names_of_labels(store.schema)})
    return metrics


def _names_of_labels(schema: Schema) -> tuple[str, ...]:
    if not schema.classes:
        return ("any target",)
    return ("none positive", "some positive") if schema.endpoints else schema.classes


def _generated_by_class(adjacency: np.ndarray, labels: np.ndarray) -> Arrays:
    """For each class, the mean adjacency [N, N] and the first few graphs [examples, N, N]."""
    arrays = {}
    for label in np.unique(labels):
        arrays[f"generated.{label}.mean"] = adjacency[labels == label].mean(0)
        arrays[f"generated.{label}.examples"] = adjacency[labels == label][:EXAMPLES_PER_CLASS]
    return arrays
