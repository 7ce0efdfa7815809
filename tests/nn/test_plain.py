import pytest
import torch
from torch.testing import assert_close

from graphshift.graphs.batch import Edges
from graphshift.registry import BACKBONES
from graphshift.settings.shared import ModelSettings
from tests.nn.test_backbones import WIDTH, random_inputs
from tests.toys import gradient


@pytest.mark.parametrize("messages_from", ["self", "neighbours", "both"])
@pytest.mark.parametrize("normalisation", ["none", "mean", "symmetric"])
@pytest.mark.parametrize("edge_features", [False, True])
def test_each_rung_equals_its_dense_matrix_form(messages_from, normalisation, edge_features):
    h, (senders, receivers), weight, attr = random_inputs()
    model = ModelSettings(
        width=WIDTH, messages_from=messages_from, normalisation=normalisation, edge_features=edge_features
    )
    layer, followed = BACKBONES["plain"].build(model, 3), weight * (messages_from != "self")

    adjacency = torch.zeros(len(h), len(h)).index_put((receivers, senders), followed)
    adjacency = adjacency + torch.eye(len(h)) * (messages_from != "neighbours")
    degree = adjacency.sum(1, keepdim=True)
    left, right = {"none": (0, 0), "mean": (1, 0), "symmetric": (0.5, 0.5)}[normalisation]

    def over(power):
        return degree.where(degree > 0, torch.inf) ** -power if power else 1

    total = adjacency @ (over(right) * h)
    if edge_features and messages_from != "self":
        total = total.index_add(0, receivers, followed.unsqueeze(1) * layer.embed_edges(attr))
    ours, expected = layer(h, Edges.between(senders, receivers, len(h), weight, attr)), layer.linear(over(left) * total)
    assert_close(ours, expected)
    for source in (layer, h, weight):
        assert_close(gradient(ours.sin().sum(), source), gradient(expected.sin().sum(), source), atol=1e-4, rtol=1e-4)
