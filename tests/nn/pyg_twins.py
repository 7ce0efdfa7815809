"""PyG's layer for each of ours, and a map from our parameters to its own, through which gradients flow."""

import torch
from torch import nn
from torch_geometric import nn as pyg


def gcn(ours, width, edge_width):
    return pyg.GCNConv(width, width), {"lin.weight": ours.linear.weight, "bias": ours.linear.bias}


plain = gcn  # at its default settings


class _OutDegreeGCN(pyg.MessagePassing):
    """PyG has no such layer, so this one is written edge by edge on its base class."""

    def __init__(self, width, edge_width):
        super().__init__()
        self.lin, self.root = nn.Linear(width, width), nn.Parameter(torch.empty(width))
        self.lin_edge = nn.Linear(edge_width, width, bias=False) if edge_width else None

    def forward(self, h, edge_index, extra=None):
        x, d = self.lin(h), 1 + torch.bincount(edge_index[0], minlength=len(h)).unsqueeze(1)
        return (x + self.root).relu() / d + self.propagate(edge_index, x=x, d=d, extra=extra)

    def message(self, x_j, d_i, d_j, extra):
        message = (x_j + self.lin_edge(extra) if self.lin_edge else x_j).relu() / (d_i * d_j).sqrt()
        return message if self.lin_edge or extra is None else message * extra.unsqueeze(1)


def ogb_gcn(ours, width, edge_width):
    weights = {"lin.weight": ours.linear.weight, "lin.bias": ours.linear.bias, "root": ours.root}
    if edge_width:
        weights["lin_edge.weight"] = ours.embed_edges.weight
    return _OutDegreeGCN(width, edge_width), weights


def leconv(ours, width, edge_width):
    own, neighbour, centre = ours.linear.weight.split(width, dim=1)
    weights = {"lin1.weight": neighbour, "lin1.bias": ours.message_bias[0], "lin2.weight": -centre, "lin3.weight": own}
    return pyg.LEConv(width, width), weights | {"lin3.bias": ours.linear.bias}


def graphconv(ours, width, edge_width):
    own, neighbour = ours.linear.weight.split(width, dim=1)
    weights = {"lin_root.weight": own, "lin_rel.weight": neighbour, "lin_rel.bias": ours.linear.bias}
    return pyg.GraphConv(width, width), weights


def arma(ours, width, edge_width):
    own, neighbour = ours.linear.weight.split(width, dim=1)
    weights = {"root_weight": own.T[None, None], "init_weight": neighbour.T[None]}
    return pyg.ARMAConv(width, width), weights | {"bias": ours.linear.bias[None, None, None]}


def gin(ours, width, edge_width):
    mlp = nn.Sequential(
        nn.Linear(width, 2 * width, bias=False), nn.BatchNorm1d(2 * width), nn.ReLU(), nn.Linear(2 * width, width)
    )
    weights = {"eps": ours.eps} | {f"nn.{name}": value for name, value in ours.mlp.named_parameters()}
    if not edge_width:
        return pyg.GINConv(mlp, train_eps=True), weights
    weights |= {"lin.weight": ours.embed_edges.weight, "lin.bias": torch.zeros(width)}
    return pyg.GINEConv(mlp, train_eps=True, edge_dim=edge_width), weights


def gat(ours, width, edge_width):
    heads = ours.heads
    weights = {"lin.weight": ours.linear.weight, "bias": ours.bias}
    weights |= {"att_src": ours.sender[None], "att_dst": ours.receiver[None]}
    if edge_width:
        weights["lin_edge.weight"] = ours.score_edges.weight.repeat_interleave(width // heads, dim=0)
        weights["att_edge"] = torch.full((1, heads, width // heads), heads / width)
    return pyg.GATConv(width, width // heads, heads, edge_dim=edge_width or None, fill_value=0.0), weights


def pna(ours, width, edge_width):
    reductions, scalers = ["mean", "min", "max", "std"], ["identity", "amplification", "attenuation"]
    layer = pyg.PNAConv(width, width, reductions, scalers, torch.tensor([0, 1]), edge_dim=edge_width or None)
    blocks = [ours.from_receiver.weight, ours.from_sender.weight, *[torch.eye(width)] * bool(edge_width)]
    weights = {"pre_nns.0.0.weight": torch.cat(blocks, dim=1), "pre_nns.0.0.bias": ours.from_receiver.bias}
    weights |= {"post_nns.0.0.weight": ours.linear.weight, "post_nns.0.0.bias": ours.linear.bias}
    weights |= {
        "lin.weight": torch.eye(width),
        "lin.bias": torch.zeros(width),
        "aggr_module.avg_deg_log": torch.ones(1),
    }
    if edge_width:
        weights |= {"edge_encoder.weight": ours.embed_edges.weight, "edge_encoder.bias": torch.zeros(width)}
    return layer, weights
