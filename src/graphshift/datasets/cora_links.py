"""Link prediction on Cora, with the shares of held-out links of Kipf and Welling (2016)."""

from collections.abc import Iterator
from pathlib import Path

from graphshift.datasets.base import Source
from graphshift.datasets.building.planetoid import UPSTREAM, VOCABULARY, read_cora
from graphshift.datasets.building.rooted import HIDES_LINKS, LINK_CLASSES, RootedSettings, link_graphs
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph


class CoraLinks(Source):
    """Whether one of two papers of Cora cites the other."""

    name = "cora-links"
    upstream = UPSTREAM

    class Settings(RootedSettings):
        pass

    def schema(self) -> Schema:
        return Schema(classes=LINK_CLASSES, metric="roc_auc", roots=2, vocabulary=VOCABULARY)

    def fixed_split(self) -> str:
        return HIDES_LINKS

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        return link_graphs(read_cora(downloads)[0], self.settings)
