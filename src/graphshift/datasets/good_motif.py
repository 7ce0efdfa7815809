"""GOOD-Motif (Gui et al., 2022): a motif decides the label, and the base's kind or size shifts."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source
from graphshift.datasets.building.good_splits import ENVIRONMENT, Shift, environment_column
from graphshift.datasets.spmotif import BIPARTITE_CRANE, CYCLE, HOUSE, MOTIF_NODES, Edges
from graphshift.graphs.schema import PARTS, Column, Part, Schema
from graphshift.graphs.store import Graph

MOTIFS = {"house": HOUSE, "cycle": CYCLE, "crane": BIPARTITE_CRANE}
BASES = ("wheel", "tree", "ladder", "star", "path")
LABEL_NOISE, EDGE_NOISE = 0.1, 0.05
USUAL_WIDTH, WIDTH_SPREAD = 10, 5

# In the order of `PARTS`.
GRAPHS = {
    "covariate": (18000, 3000, 3000, 3000, 3000),
    "concept": (12600, 6000, 6000, 2700, 2700),
    "no-shift": (18000, 6000, 6000, 0, 0),
}
# For each of the three training environments, then for val and for test.
COVARIATE_WIDTHS = (6, 10, 15, 30, 70)
CONCEPT_BIASES = (0.99, 0.97, 0.95, 0.3, 0.0)
CONCEPT_WIDTHS = (10, 40, 70)  # by motif
ENVIRONMENTS = 3


class GOODMotif(Source):
    """Synthetic graphs of the GOOD benchmark, whose base differs in kind or in size between training and test."""

    name = "good-motif"

    class Settings(Source.Settings):
        domain: Literal["basis", "size"] = "basis"  # whether the base's kind or its size differs between the parts
        # Test has new domains, or the domain's link to the label changes, or the split is random.
        shift: Shift = "covariate"
        seed: int = Field(0, ge=0)  # of the generator
        scale: float = Field(1.0, gt=0)  # multiplies the number of graphs

    settings: Settings

    def schema(self) -> Schema:
        columns = {ENVIRONMENT: environment_column(ENVIRONMENTS), "base": Column(values=BASES, oracle=True)}
        return Schema(classes=tuple(MOTIFS), metric="accuracy", columns=columns)

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        for number, (part, count) in enumerate(zip(PARTS, GRAPHS[self.settings.shift], strict=True)):
            rng = np.random.default_rng([self.settings.seed, number])
            for _ in range(int(np.ceil(count * self.settings.scale))):
                yield self.draw_graph(part, rng)

    def draw_graph(self, part: Part, rng: np.random.Generator) -> Graph:
        environment = {"val": ENVIRONMENTS, "test": ENVIRONMENTS + 1}.get(part, int(rng.integers(ENVIRONMENTS)))
        motif = int(rng.integers(len(MOTIFS)))
        base, width = self.draw_domain(environment, motif, rng)
        base_nodes, edges, sockets = build_base(BASES[base], width + int(rng.integers(-WIDTH_SPREAD, WIDTH_SPREAD + 1)))
        nodes = base_nodes + MOTIF_NODES
        edges += [(base_nodes + u, base_nodes + v) for u, v in list(MOTIFS.values())[motif]]
        edges.append((int(rng.integers(base_nodes)), base_nodes))
        edges += draw_noise(edges, nodes, sockets, rng)
        edge_index = np.array(edges + [(v, u) for u, v in edges]).T
        return Graph(
            x=np.ones((nodes, 1), np.float32),
            edge_index=rng.permutation(nodes)[edge_index],  # or the motif would have the last node numbers
            y=int(rng.integers(len(MOTIFS))) if rng.random() < LABEL_NOISE else motif,
            part=part,
            columns={ENVIRONMENT: environment, "base": base},
            edge_notes={"motif": edge_index.min(axis=0) >= base_nodes},
        )

    def draw_domain(self, environment: int, motif: int, rng: np.random.Generator) -> tuple[int, int]:
        """The base's kind, and the mean of its width."""
        any_base, by_basis = int(rng.integers(len(BASES))), self.settings.domain == "basis"
        if self.settings.shift == "no-shift":
            return any_base, USUAL_WIDTH
        if self.settings.shift == "covariate":
            return (environment, USUAL_WIDTH) if by_basis else (any_base, COVARIATE_WIDTHS[environment])
        cue = motif if rng.random() < CONCEPT_BIASES[environment] else int(rng.integers(len(MOTIFS)))
        return (cue, USUAL_WIDTH) if by_basis else (any_base, CONCEPT_WIDTHS[cue])


def build_base(kind: str, width: int) -> tuple[int, Edges, range]:
    """Its node count, its edges from the lower number to the higher, and the nodes that may take an extra edge."""
    if kind == "star":
        return width + 1, [(0, leaf) for leaf in range(1, width + 1)], range(1)
    if kind == "path":
        return width, [*pairwise(range(width))], range(1, width - 1)
    if kind == "tree":
        nodes = 2 ** max(2, width.bit_length() - 1) - 1
        return nodes, [((child - 1) // 2, child) for child in range(1, nodes)], range(nodes)
    if kind == "ladder":
        rails = [*pairwise(range(width)), *pairwise(range(width, 2 * width))]
        return 2 * width, rails + [(step, step + width) for step in range(width)], range(2 * width)
    rim = [*pairwise(range(1, width)), *[(1, width - 1)] * (width > 3)]
    return width, [(0, node) for node in range(1, width)] + rim, range(width)


def draw_noise(edges: Edges, nodes: int, sockets: range, rng: np.random.Generator) -> Edges:
    """Each attempt draws an unjoined pair, and joins it if one of the two is a socket."""
    joined, added, attempts = set(edges), [], int(EDGE_NOISE * len(edges))
    while attempts:
        u, v = sorted(rng.integers(nodes, size=2).tolist())
        if u == v or (u, v) in joined:
            continue
        attempts -= 1
        if u in sockets or v in sockets:
            joined.add((u, v))
            added.append((u, v))
    return added
