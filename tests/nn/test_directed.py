import numpy as np
import torch

from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph, GraphStore
from graphshift.nn.backbones.directed import Directed
from graphshift.settings.shared import ModelSettings
from tests.toys import CPU


@torch.no_grad()
def test_it_follows_the_papers_equations_edge_by_edge():
    rng, pairs = (
        np.random.default_rng(0),
        [(0, 1), (1, 0), (1, 2), (2, 1), (2, 0), (0, 2), (2, 3)],
    )  # the last is one-way
    graph = Graph(rng.random((5, 3), np.float32), np.array(pairs).T, 0, edge_attr=rng.random((7, 2), np.float32))
    (batch,) = GraphSet(GraphStore.in_memory(Schema(classes=(), metric="rmse"), [graph]), CPU).batches(1)
    torch.manual_seed(0)
    network = Directed(ModelSettings(layers=3, width=6, batch_norm=False), 3, 2)

    x, zero = torch.from_numpy(graph.x), torch.zeros(1, 6)
    bonds = dict(zip(pairs, torch.from_numpy(graph.edge_attr), strict=True))
    start = {(v, w): network.embed(x[v][None]) + network.embed_edges(bonds[v, w][None]) for v, w in pairs}
    h = {pair: start[pair].relu() for pair in pairs}
    for _ in range(2):
        messages = {(v, w): sum((h[k, u] for k, u in pairs if u == v and k != w), zero) for v, w in pairs}
        h = {pair: (start[pair] + network.update(messages[pair])).relu() for pair in pairs}
    arriving = torch.cat([sum((h[k, u] for k, u in pairs if u == v), zero) for v in range(5)])
    torch.testing.assert_close(network(batch), network.to_nodes(torch.cat([x, arriving], 1)).relu())
