"""Node and edge tasks, as one rooted subgraph for each label."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source
from graphshift.errors import UserError
from graphshift.graphs.neighbourhoods import NO_EDGE, Neighbourhoods, Network
from graphshift.graphs.schema import Part
from graphshift.graphs.store import Graph

LINK_CLASSES = ("absent", "present")
LINK_VAL_SHARE, LINK_TEST_SHARE = 0.05, 0.1  # as in Kipf and Welling (2016)
HIDES_LINKS = "the held-out links were taken out of every subgraph, and other links would be in plain sight"

Labelled = Iterable[tuple[int, int | float, Part]]  # the number of a node or an edge, its label and its part


class RootedSettings(Source.Settings):
    hops: int = Field(2, ge=0)  # the reach of each subgraph. Match it to `model.layers`
    max_neighbours: int = Field(20, ge=1)  # a hub follows only this many of its edges
    seed: int = Field(0, ge=0)  # picks the neighbours of hubs, the held-out links and the absent ones

    def neighbourhoods(self, network: Network) -> Neighbourhoods:
        return Neighbourhoods(network, self.hops, self.max_neighbours, self.seed)


def node_graphs(network: Network, labelled: Labelled, settings: RootedSettings) -> Iterator[Graph]:
    neighbourhoods = settings.neighbourhoods(network)
    for node, y, part in labelled:
        yield neighbourhoods.around(np.array([node]), y, part)


def edge_graphs(network: Network, labelled: Labelled, settings: RootedSettings) -> Iterator[Graph]:
    neighbourhoods = settings.neighbourhoods(network)
    for edge, y, part in labelled:
        yield neighbourhoods.around(network.edges[edge], y, part, shown=edge)


def link_graphs(network: Network, settings: RootedSettings) -> Iterator[Graph]:
    """Each link, and beside it an absent one. Every subgraph is cut from the training links, less its own."""
    rng = np.random.default_rng([settings.seed, 1])
    links = rng.permutation(np.flatnonzero(network.edges[:, 0] != network.edges[:, 1]))
    if len(links) * LINK_VAL_SHARE < 1:
        raise UserError(
            f"Link prediction needs {1 / LINK_VAL_SHARE:.0f} links or more, but the graph has {len(links)}."
        )
    val, test = (round(share * len(links)) for share in (LINK_VAL_SHARE, LINK_TEST_SHARE))
    parts: list[Part] = ["val"] * val
    parts += ["test"] * test
    parts += ["train"] * (len(links) - val - test)

    visible = np.setdiff1d(np.arange(len(network.edges)), links[: val + test])
    edge_attr = None if network.edge_attr is None else network.edge_attr[visible]
    neighbourhoods = settings.neighbourhoods(replace(network, edges=network.edges[visible], edge_attr=edge_attr))
    for link, absent, part in zip(links, absent_links(network, len(links), rng), parts, strict=True):
        own = int(np.searchsorted(visible, link)) if part == "train" else NO_EDGE
        yield neighbourhoods.around(network.edges[link], 1, part, hidden=own)
        yield neighbourhoods.around(absent, 0, part)


def absent_links(network: Network, count: int, rng: np.random.Generator) -> np.ndarray:
    """Distinct pairs of distinct nodes that no edge joins, drawn uniformly: [count, 2]."""
    nodes = len(network.table)
    pairs = nodes * (nodes - 1) // (1 if network.directed else 2)

    def keys(ends: np.ndarray) -> np.ndarray:
        return (ends if network.directed else np.sort(ends, axis=1)) @ np.array([nodes, 1])

    # Pair k joins node k mod n to the node 1 + k div n further round a circle, which names each pair once.
    distance, first = np.divmod(rng.choice(pairs, min(pairs, count + len(network.edges)), replace=False), nodes)
    drawn = np.column_stack([first, (first + 1 + distance) % nodes])
    absent = drawn[~np.isin(keys(drawn), keys(network.edges))]
    if len(absent) < count:
        raise UserError(
            f"Link prediction needs an absent link for each of the {count} present ones, but only {len(absent)} pairs "
            "of nodes are not joined. List those as edges too, and predict a column that tells them apart."
        )
    return absent[:count]
