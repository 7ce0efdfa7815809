"""Spurious-Motif (Ying et al., 2019; Wu et al., 2022): a motif decides the label, and its base merely goes with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source
from graphshift.graphs.schema import Column, Part, Schema
from graphshift.graphs.store import Graph

Edges = list[tuple[int, int]]

MOTIF_NODES = 5
FEATURES = 4
BASES = ("tree", "ladder", "wheel")
CYCLE: Edges = [(0, 1), (1, 2), (2, 3), (3, 4), (0, 4)]
HOUSE: Edges = [(0, 1), (0, 4), (1, 2), (1, 4), (2, 3), (3, 4)]
BIPARTITE_CRANE: Edges = [(0, 1), (0, 3), (1, 2), (1, 4), (2, 3), (3, 4)]
FAN_CRANE: Edges = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (2, 3), (3, 4)]


@dataclass(frozen=True)
class Preset:
    train_per_class: int
    crane: Edges
    edge_noise: float


PRESETS = {
    "default": Preset(3000, BIPARTITE_CRANE, 0.05),  # the 18,000 graphs that the papers describe
    "released": Preset(1000, FAN_CRANE, 0.0),  # the 12,000 that the generator in CVG's repository makes
}


class SPMotif(Source):
    """Synthetic graphs whose base is correlated with the label in training only; test bases are five times larger."""

    name = "spmotif"

    class Settings(Source.Settings):
        bias: float = Field(1 / 3, ge=0, le=1)  # P(base = label) in training; 1/3 is no correlation
        preset: Literal["default", "released"] = "default"  # `released` is what the generator in CVG's repository makes
        seed: int = Field(0, ge=0)  # of the generator. All biases share their validation and test graphs
        scale: float = Field(1.0, gt=0)  # multiplies the number of graphs
        directed: bool = True  # as published: an edge runs one way, from the older node to the newer

    settings: Settings

    def schema(self) -> Schema:
        return Schema(
            classes=("cycle", "house", "crane"),
            metric="accuracy",
            columns={"base": Column(values=BASES, oracle=True)},
            directed=self.settings.directed,
        )

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        trained = PRESETS[self.settings.preset].train_per_class
        per_class: dict[Part, int] = {"train": trained, "val": 1000, "test": 2000, "id_test": 1000}
        for number, part in enumerate(per_class):
            # A stream for each part: all biases then share their validation and test graphs.
            rng = np.random.default_rng([self.settings.seed, number])
            count = max(1, round(per_class[part] * self.settings.scale))
            for label in rng.permutation(np.repeat(np.arange(3), count)):
                yield self.draw_graph(int(label), part, rng)

    def draw_graph(self, label: int, part: Part, rng: np.random.Generator) -> Graph:
        preset = PRESETS[self.settings.preset]
        base = draw_category(label, self.settings.bias if is_biased(part) else 1 / 3, rng)
        base_nodes, edges = draw_base(BASES[base], large=part == "test", rng=rng)
        nodes = base_nodes + MOTIF_NODES
        edges += [(base_nodes + u, base_nodes + v) for u, v in (CYCLE, HOUSE, preset.crane)[label]]
        edges.append((int(rng.integers(base_nodes)), base_nodes))
        edges += draw_noise(edges, base_nodes, int(preset.edge_noise * len(edges)), rng)

        edge_index = np.array(edges).T
        if not self.settings.directed:
            edge_index = np.hstack([edge_index, edge_index[::-1]])
        x = self.draw_features(base_nodes, label, part, rng)
        # The motif is built last, so its node numbers would give the label away.
        new_number = rng.permutation(nodes)
        return Graph(
            x=x[np.argsort(new_number)],
            edge_index=new_number[edge_index],
            y=label,
            part=part,
            columns={"base": base},
            edge_notes={"motif": edge_index.min(axis=0) >= base_nodes},
        )

    def draw_features(self, base_nodes: int, label: int, part: Part, rng: np.random.Generator) -> np.ndarray:
        """Noise, [base nodes + motif nodes, 4]."""
        return rng.random((base_nodes + MOTIF_NODES, FEATURES), dtype=np.float32)


def is_biased(part: Part) -> bool:
    return part in ("train", "id_test")


def draw_category(label: int, bias: float, rng: np.random.Generator) -> int:
    """The label with probability `bias`, else one of the other two."""
    return label if rng.random() < bias else (label + int(rng.integers(1, 3))) % 3


def draw_base(kind: str, large: bool, rng: np.random.Generator) -> tuple[int, Edges]:
    """A base's node count, and its edges from the lower number to the higher."""

    def size(small: tuple[int, int], big: tuple[int, int]) -> int:
        return int(rng.integers(*(big if large else small), endpoint=True))

    if kind == "tree":
        branching, height = int(rng.integers(2, 4)), size((0, 2), (3, 5))
        nodes = sum(branching**level for level in range(height + 1))
        return nodes, [((child - 1) // branching, child) for child in range(1, nodes)]
    if kind == "ladder":
        rungs = size((8, 11), (30, 49))
        rails = [*pairwise(range(rungs)), *pairwise(range(rungs, 2 * rungs))]
        return 2 * rungs, rails + [(step, step + rungs) for step in range(rungs)]
    nodes = size((15, 19), (60, 79))
    return nodes, [(0, node) for node in range(1, nodes)] + [*pairwise(range(1, nodes)), (1, nodes - 1)]


def draw_noise(edges: Edges, base_nodes: int, attempts: int, rng: np.random.Generator) -> Edges:
    """Each attempt draws an unjoined pair, and joins it unless both nodes lie in the motif."""
    joined, added = set(edges), []
    while attempts:
        u, v = sorted(rng.integers(base_nodes + MOTIF_NODES, size=2).tolist())
        if u == v or (u, v) in joined:
            continue
        attempts -= 1
        if u < base_nodes:
            joined.add((u, v))
            added.append((u, v))
    return added
