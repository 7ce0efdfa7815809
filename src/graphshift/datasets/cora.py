"""Cora (McCallum et al., 2000; Sen et al., 2008), with the public split of Yang et al. (2016)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphshift.datasets.base import Source
from graphshift.datasets.building.planetoid import UPSTREAM, VOCABULARY, read_cora
from graphshift.datasets.building.rooted import RootedSettings, node_graphs
from graphshift.graphs.neighbourhoods import Network
from graphshift.graphs.schema import Part, Schema
from graphshift.graphs.store import Graph

TOPICS = (
    "theory",
    "reinforcement learning",
    "genetic algorithms",
    "neural networks",
    "probabilistic methods",
    "case based",
    "rule learning",
)
TRAIN_PAPERS, VAL_PAPERS = 140, 500


class Cora(Source):
    """The topic of each paper of a citation network, from 20 labelled papers a topic."""

    name = "cora"
    upstream = UPSTREAM

    class Settings(RootedSettings):
        pass

    def schema(self) -> Schema:
        return Schema(classes=TOPICS, metric="accuracy", roots=1, vocabulary=VOCABULARY)

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        network, topics, public_test = read_cora(downloads)
        parts = self.parts(network, public_test)
        labelled = ((node, int(topics[node]), part) for part, nodes in parts.items() for node in nodes.tolist())
        return node_graphs(network, labelled, self.settings)

    def parts(self, network: Network, public_test: np.ndarray) -> dict[Part, np.ndarray]:
        return {"train": np.arange(TRAIN_PAPERS), "val": TRAIN_PAPERS + np.arange(VAL_PAPERS), "test": public_test}
