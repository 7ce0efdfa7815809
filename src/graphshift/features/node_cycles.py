"""How many induced cycles of each length run through each node. Directions are ignored."""

import numpy as np

from graphshift.features.base import Computed, Derivation, Split
from graphshift.features.substructures import count_substructures, edge_blocks
from graphshift.graphs.store import GraphStore

CATEGORIES = 5  # 0 to 3, and 4 or more: the hub of a larger wheel then looks like that of a smaller one


class NodeCycles(Derivation):
    name = "node-cycles"

    class Settings(Derivation.Settings):
        max_cycle: int

    @staticmethod
    def compute(settings: Settings, store: GraphStore, split: Split) -> Computed:
        """The capped counts, [nodes, lengths from 3]."""
        pieces = [
            cycles_through_nodes(edges, nodes, settings.max_cycle).clip(max=CATEGORIES - 1).astype(np.uint8)
            for edges, nodes in edge_blocks(store)
        ]
        return Computed.features("node", np.concatenate(pieces), [CATEGORIES] * pieces[0].shape[1])


def cycles_through_nodes(edges: np.ndarray, nodes: int, max_cycle: int) -> np.ndarray:
    """A cycle through a node uses two of its edges, so this is half the sum of their counts."""
    pairs = np.unique(np.sort(edges, axis=1), axis=0)
    on_edges, doubled = count_substructures(pairs, nodes, max_cycle, paths=False), np.zeros((nodes, max_cycle - 2), int)
    for ends in pairs.T:
        np.add.at(doubled, ends, on_edges)
    return doubled // 2
