"""A batch of graphs, as one graph of many components. Every feature in it is a float; categories are one-hot."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from graphshift.graphs.arcs import Arcs
from graphshift.graphs.segments import Segments, propagate


@dataclass(frozen=True, eq=False)
class Edges:
    """Edge e carries a message from node `senders.index[e]` to node `receivers.index[e]`."""

    senders: Segments  # `spread(h)` gives each edge its sender's row
    receivers: Segments  # `sum(messages)` adds up what each node receives
    weight: Tensor | None = None  # [edges]; None stands for ones
    attr: Tensor | None = None  # [edges, features]
    find_arcs: Callable[[], Arcs] | None = None  # of a parse; a function, so that only their readers pay for them

    @classmethod
    def between(
        cls,
        senders: Tensor,
        receivers: Tensor,
        nodes: int,
        weight: Tensor | None = None,
        attr: Tensor | None = None,
        *,
        by_receiver: bool = False,
        find_arcs: Callable[[], Arcs] | None = None,
    ) -> "Edges":
        return cls(Segments(senders, nodes), Segments(receivers, nodes, is_sorted=by_receiver), weight, attr, find_arcs)

    def __len__(self) -> int:
        return len(self.senders.index)

    @property
    def arcs(self) -> Arcs:
        assert self.find_arcs is not None
        return self.find_arcs()

    @cached_property
    def degree(self) -> Tensor:
        """The summed weight into each node, [nodes, 1]."""
        degree = self.receivers.sizes.float() if self.weight is None else self.receivers.sum(self.weight)
        return degree.unsqueeze(1)

    @cached_property
    def weight_or_ones(self) -> Tensor:
        """[edges]"""
        return torch.ones(len(self), device=self.senders.index.device) if self.weight is None else self.weight

    @cached_property
    def ends(self) -> np.ndarray:
        """The senders and the receivers, [2, edges], for a loop on the host."""
        return np.array([self.senders.index.numpy(), self.receivers.index.numpy()], np.uint32)

    @cached_property
    def attr_sum(self) -> Tensor:
        """The weighted sum of the features of the edges into each node, [nodes, features]."""
        assert self.attr is not None
        return self.receivers.sum(self.weigh(self.attr))

    @cached_property
    def with_self_loops(self) -> "Edges":
        """These edges, then a loop at each node, of weight 1 and with features of 0."""
        nodes = self.receivers.count
        loops = torch.arange(nodes, device=self.senders.index.device)
        return Edges.between(
            torch.cat([self.senders.index, loops]),
            torch.cat([self.receivers.index, loops]),
            nodes,
            None if self.weight is None else pad(self.weight, (0, nodes), value=1),
            None if self.attr is None else pad(self.attr, (0, 0, 0, nodes)),
        )

    def reversed(self, values: Tensor) -> Tensor:
        """Give each edge the value of its opposite, [edges], in undirected graphs straight from a store.

        A store sorts edges by receiver and then sender, so sorting them by sender lines up their opposites.
        """
        return self.senders.in_order(values)

    def both_ways(self, values: Tensor) -> Tensor:
        """The mean of each edge's value and its opposite's, where `reversed` applies."""
        return (values + self.reversed(values)) / 2

    def product_of_ends(self, values: Tensor) -> Tensor:
        return self.senders.spread(values) * self.receivers.spread(values)

    def weigh(self, messages: Tensor) -> Tensor:
        """Scale each of [edges, width] by its edge's weight."""
        return messages if self.weight is None else messages * self.weight.unsqueeze(1)

    def propagate(self, h: Tensor) -> Tensor:
        """out_i = sum over j -> i of w_ji h_j, [nodes, width]."""
        return propagate(h, self.weight, self.senders, self.receivers)

    def scaled(self, factor: Tensor) -> "Edges":
        """The same edges, with their weights multiplied by `factor`, [edges]."""
        return replace(self, weight=factor if self.weight is None else self.weight * factor)


@dataclass(frozen=True, eq=False)
class GraphBatch:
    """Some graphs, as one graph of many components."""

    x: Tensor  # [nodes, features]
    edges: Edges  # who sends to whom, with any weights and features
    nodes: Segments  # the nodes, grouped by graph
    y: Tensor  # [graphs], or [graphs, end points]
    ids: Tensor  # [graphs]: each graph's number in its store
    columns: dict[str, Tensor] = field(default_factory=dict)  # the data's environments by name, each [graphs]
    words: Tensor | None = None  # [nodes, most words of a node]: numbers in the vocabulary, padded with 0
    roots: int = 0  # the label belongs to this many first nodes of each graph

    def __len__(self) -> int:
        return self.nodes.count

    @property
    def edge_index(self) -> Tensor:
        """As in PyG: [2, edges]."""
        return torch.stack([self.edges.senders.index, self.edges.receivers.index])

    @property
    def batch(self) -> Tensor:
        """As in PyG: the graph of each node, [nodes]."""
        return self.nodes.index

    @property
    def edge_attr(self) -> Tensor | None:
        """As in PyG: [edges, features]."""
        return self.edges.attr

    @property
    def edge_weight(self) -> Tensor | None:
        """As in PyG: [edges]."""
        return self.edges.weight

    @property
    def ptr(self) -> Tensor:
        """As in PyG: each graph's first node, and then the number of nodes, [graphs + 1]."""
        return pad(self.nodes.sizes.cumsum(0), (1, 0))

    @property
    def num_graphs(self) -> int:
        """As in PyG."""
        return len(self)

    @property
    def num_nodes(self) -> int:
        """As in PyG."""
        return len(self.x)

    @property
    def num_edges(self) -> int:
        """As in PyG."""
        return len(self.edges)

    @cached_property
    def edges_by_graph(self) -> Segments:
        return Segments(self.edges.receivers.spread(self.batch), len(self), self.edges.receivers.is_sorted)

    def with_roots(self, keep: Tensor) -> Tensor:
        """The mask `keep`, [nodes], widened to the roots, which no part of a graph may lose."""
        for place in range(self.roots):
            keep = keep.index_fill(0, self.nodes.starts + place, True)
        return keep

    def with_edges_scaled(self, factor: Tensor) -> "GraphBatch":
        """The same graphs, with each message multiplied by its edge's `factor`, [edges]."""
        return replace(self, edges=self.edges.scaled(factor))
