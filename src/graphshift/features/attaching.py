"""Put derived features and columns beside a store's own."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from graphshift.features.base import Computed, Split
from graphshift.graphs.graph_set import Features, GraphSet
from graphshift.graphs.store import GraphStore
from graphshift.registry import DERIVED


def graphs_with(store: GraphStore, device: torch.device, derived: Mapping[str, Computed]) -> GraphSet:
    columns = {name: each for name, each in derived.items() if each.header["level"] == "graph"}
    features = [
        Features(each.header["level"], each.arrays["values"], each.header["categories"])
        for each in derived.values()
        if each.header["level"] in ("node", "edge")
    ]
    graphs = GraphSet(store, device, features)
    for each in derived.values():
        graphs.derived_notes |= each.arrays if each.header["level"] == "note" else {}
    for name, each in columns.items():
        graphs.add_column(name, each.arrays["values"][:, 0], each.header["categories"][0])
    return graphs


def computed(
    name: str, settings: dict[str, Any], store: GraphStore, split: Split, molecules: Sequence[Any] = ()
) -> Computed:
    """For graphs outside the pipeline, which have no stored features."""
    if (derivation := DERIVED[name]).reads_smiles:
        return derivation.from_molecules(molecules)
    return derivation.compute(derivation.Settings(**settings), store, split)
