"""Small graphs, stores and models for tests."""

from dataclasses import replace

import numpy as np
import torch

from graphshift.estimators.neural import NeuralModel
from graphshift.graphs.graph_set import Features, GraphSet
from graphshift.graphs.schema import Column, Schema
from graphshift.graphs.store import Graph
from graphshift.nn.backbones.base import Layer
from graphshift.planning import stand_ins
from graphshift.registry import BACKBONES, DERIVED, METHODS
from graphshift.settings.shared import ModelSettings

CPU = torch.device("cpu")
COLUMNS = {"site": Column(values=("a", "b", "c"))}
SCHEMAS = {
    "real": Schema(classes=("x", "y", "z"), metric="accuracy", columns=COLUMNS, directed=True),
    "categorical": Schema(
        classes=("no", "yes"), metric="roc_auc", node_categories=(3, 2), edge_categories=(2,), columns=COLUMNS
    ),
    "weighted": Schema(classes=("x", "y", "z"), metric="accuracy", columns=COLUMNS),
}
PARSES = SCHEMAS["weighted"].model_copy(update={"parses": True})
NETWORKS = [name for name in METHODS.names() if METHODS[name].is_network]
RECURRENT = [name for name in BACKBONES.names() if BACKBONES[name].reads_arcs]
SPATIAL = [name for name in BACKBONES.names() if name not in RECURRENT and issubclass(BACKBONES[name], Layer)]
BACKBONE_FOR = {"real": "leconv", "categorical": "gin", "weighted": "graphconv"}


def random_graph(rng, kind="real", nodes=None, y=None, density=0.4):
    """The first feature hints at the label. Categorical graphs have few kinds of node, so their scores often tie."""
    nodes = nodes or int(rng.integers(3, 9))
    y = int(rng.integers(len(SCHEMAS[kind].classes))) if y is None else y
    pairs = np.argwhere(np.triu(rng.random((nodes, nodes)) < density, 1))
    graph = Graph(
        x=(rng.normal(size=(nodes, 3)) + 2 * np.eye(3)[y]).astype(np.float32),
        edge_index=pairs.T if kind == "real" else np.vstack([pairs, pairs[:, ::-1]]).T,
        y=y,
        columns={"site": int(rng.integers(3))},
    )
    if kind == "categorical":
        x = np.column_stack([rng.integers(2, size=nodes) + y, np.zeros(nodes)]).astype(np.uint8)
        return replace(graph, x=x, edge_attr=np.tile(rng.integers(2, size=len(pairs)), 2)[:, None].astype(np.uint8))
    if kind == "weighted":
        return replace(graph, edge_weight=np.tile(rng.uniform(0.2, 1, len(pairs)), 2).astype(np.float32))
    return graph


def random_graphs(count, kind="real", seed=0):
    rng = np.random.default_rng(seed)
    return [random_graph(rng, kind, y=number % len(SCHEMAS[kind].classes)) for number in range(count)]


def plain_graph(nodes, pairs, y=0):
    """An undirected graph with constant features, for the `weighted` schema."""
    pairs = np.array(pairs).reshape(-1, 2)
    return Graph(np.ones((nodes, 3), np.float32), np.vstack([pairs, pairs[:, ::-1]]).T, y, columns={"site": 0})


def renumbered(graph, rng):
    new_number, edge_order = rng.permutation(len(graph.x)), rng.permutation(graph.edge_index.shape[1])
    return replace(
        graph,
        x=graph.x[np.argsort(new_number)],
        edge_index=new_number[graph.edge_index][:, edge_order],
        edge_attr=None if graph.edge_attr is None else graph.edge_attr[edge_order],
        edge_weight=None if graph.edge_weight is None else graph.edge_weight[edge_order],
    )


def random_parse(rng, nodes, most_children=3, y=0, extra_arcs=0):
    """A tree whose numbering is not its word order. Extra arcs give nodes second heads, and close cycles."""
    heads = []
    for child in range(1, nodes):
        heads.append(rng.choice([head for head in range(child) if heads.count(head) < most_children]))
    arcs = [*zip(heads, range(1, nodes), strict=True), *rng.integers(nodes, size=(extra_arcs, 2))]
    graph = parse(nodes, rng.permutation(nodes)[np.array(arcs, int)], y)
    x = (rng.normal(size=(nodes, 3)) + 2 * np.eye(3)[y]).astype(np.float32)
    return replace(graph, x=x, node_notes={"position": rng.permutation(nodes)})


def parse(nodes, arcs, y=0):
    """From (head, child) pairs, for the schema `PARSES`."""
    arcs = np.array(arcs, int).reshape(-1, 2)
    notes = {"position": np.arange(nodes)}, {"from_head": np.repeat([True, False], len(arcs))}
    return replace(plain_graph(nodes, arcs, y), node_notes=notes[0], edge_notes=notes[1])


def store_of(graphs, kind="real"):
    """`kind` names one of `SCHEMAS`, or is a schema."""
    return stand_ins.store_of(SCHEMAS[kind] if isinstance(kind, str) else kind, graphs)


def graph_set(graphs, kind="real", method="erm", device=CPU):
    """With the derived features that `method` asks for."""
    store, derived = store_of(graphs, kind), []
    for name, values in METHODS[method].derived_features(METHODS[method].Settings()).items():
        computed = DERIVED[name].compute(DERIVED[name].Settings(**values), store, {})
        derived.append(Features(**computed.arrays, **computed.header))
    return GraphSet(store, device, derived)


def whole(graphs):
    return next(graphs.batches(len(graphs)))


def model_for(method, graphs, settings=None, seed=0, **network):
    model = ModelSettings(**{"backbone": "leconv", "layers": 2, "width": 8} | network)
    model = METHODS[method].network(METHODS[method].Settings(**settings or {}), model)
    return NeuralModel.untrained(method, settings or {}, model, graphs, seed)


def method_and_batch(method, kind="real", count=12, network=None, **settings):
    graphs = graph_set(random_graphs(count, kind), kind, method)
    return model_for(method, graphs, settings, **network or {}).method, whole(graphs)


def gradient(loss, module):
    """As one vector, with zeros where the loss does not reach."""
    parameters = list(module.parameters()) if isinstance(module, torch.nn.Module) else [module]
    gradients = torch.autograd.grad(loss, parameters, retain_graph=True, materialize_grads=True)
    return torch.cat([each.flatten() for each in gradients])


def loss_of_every_stage(method, batch):
    """Some methods spend their first epochs on a part of their own."""
    loss = sum(method.loss(batch).values())
    method.start_epoch(1)
    return loss + sum(method.loss(batch).values())


def reaches(loss, module):
    return bool(gradient(loss, module).abs().max() > 1e-9)
