from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from graphshift.graphs.batch import Edges, GraphBatch
from graphshift.graphs.segments import Segments, propagate
from graphshift.graphs.subgraphs import top_share
from graphshift.methods.base import Setup
from graphshift.methods.selective import SelectiveMethod
from graphshift.nn.backbones.leconv import LEConv
from graphshift.nn.blocks import Linear


class ASAP(SelectiveMethod):
    """Adaptive structure-aware pooling (Ranjan et al., 2020): keep the fittest neighbourhoods, as a coarser graph.

    Node i and its senders j form cluster i, with memberships S_ji and features c_i = sum_j S_ji h_j. The
    ceil(ratio n) clusters of highest fitness sigmoid(LEConv(c)) stay, scaled by it, and joined by S^T (A + I) S.
    https://arxiv.org/abs/1911.07979
    """

    name = "asap"
    keeps_edges = False

    def __init__(self, settings: SelectiveMethod.Settings, setup: Setup) -> None:
        super().__init__(settings, setup, replace(setup.on_embeddings(), edge_width=0))  # a coarse edge is no bond
        width = setup.model.width
        self.query = Linear(width, width)
        self.score_query, self.score_member = Linear(width, 1), Linear(width, 1, bias=False)
        self.fitness = LEConv(width, edge_width=0, batch_norm=False, out_width=1)

    def select(self, batch: GraphBatch) -> GraphBatch:
        h, looped = self.selector(batch), batch.edges.with_self_loops
        membership = self.membership(h, looped)
        clusters = propagate(h, membership, looped.senders, looped.receivers)
        fitness = self.fitness(clusters, batch.edges)
        kept = batch.with_roots(top_share(fitness.squeeze(1), batch.nodes, self.settings.ratio)).nonzero().squeeze(1)
        nodes = Segments(batch.batch[kept], len(batch), is_sorted=True)
        x = (clusters * fitness.sigmoid()).index_select(0, kept)
        return replace(batch, x=x, nodes=nodes, edges=coarsen(looped, membership, kept, nodes))

    def membership(self, h: Tensor, looped: Edges) -> Tensor:
        """S_ji = softmax over j of LeakyReLU(w.[W max_j h_j; h_j] + b), [edges + nodes]."""
        members, clusters = looped.senders, looped.receivers
        query = self.query(clusters.max(members.spread(h)))
        scores = clusters.spread(self.score_query(query)) + members.spread(self.score_member(h))
        return clusters.softmax(leaky_relu(scores, 0.2)).squeeze(1)


def coarsen(looped: Edges, membership: Tensor, kept: Tensor, nodes: Segments) -> Edges:
    """S^T (A + I) S for the `kept` clusters, which `nodes` groups by graph, without its diagonal.

    S is laid out as [nodes, most clusters kept in one graph], so that no matrix spans two graphs.
    """
    place = nodes.order - nodes.spread(nodes.starts)  # of each kept cluster within its graph
    columns = int(nodes.sizes.max())
    column = place.new_full([looped.receivers.count], columns).index_copy(0, kept, place)  # one spare, for the dropped
    entries = looped.senders.index, looped.receivers.spread(column)
    s = membership.new_zeros(len(column), columns + 1).index_put(entries, membership, accumulate=True)[:, :columns]

    into = propagate(looped.propagate(s), membership, looped.senders, looped.receivers).index_select(0, kept)
    is_edge = (into > 0) & (place.unsqueeze(1) != torch.arange(columns, device=place.device))
    receivers, sender_place = is_edge.nonzero().unbind(1)
    senders = sender_place + nodes.spread(nodes.starts).index_select(0, receivers)
    weight = into.flatten().index_select(0, receivers * columns + sender_place)
    return Edges.between(senders, receivers.contiguous(), len(kept), weight, by_receiver=True)
