import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import GINConv, GINEConv, global_add_pool

from tests.toys import gradient, method_and_batch


def by_pyg(network, batch):
    """Three layers written out, with PyG's messages and the network's own weights."""

    def layer(depth, h):
        own = network.layers[depth]
        if batch.edge_attr is None:
            summed = GINConv(torch.nn.Identity())(h, batch.edge_index)
        else:
            summed = GINEConv(torch.nn.Identity())(h, batch.edge_index, own.embed_edges(batch.edge_attr))
        return network.norms[depth](own.mlp(summed))

    h = layer(0, network.embed(batch.x)).relu()
    if (start := network.virtual_start) is None:
        return layer(2, layer(1, h).relu())
    h = layer(1, h + start).relu()
    virtual = network.virtual_norm(network.virtual_update(global_add_pool(h, batch.batch) + start)).relu()
    return layer(2, h + virtual[batch.batch])


@pytest.mark.parametrize(("kind", "virtual_node"), [("real", False), ("categorical", False), ("categorical", True)])
@pytest.mark.parametrize("graphs", [12, 200], ids=["small", "large enough for kernels"])
def test_outputs_and_gradients_equal_pygs(kind, virtual_node, graphs):
    settings = {"backbone": "good-gin", "layers": 3, "width": 64, "virtual_node": virtual_node}
    method, batch = method_and_batch("erm", kind, graphs, network=settings)
    network = method.encoder.backbone
    ours, theirs = network(batch), by_pyg(network, batch)
    assert_close(ours, theirs, atol=1e-3, rtol=1e-3)
    assert ours.min() < 0
    probe = torch.randn_like(ours)
    found, expected = (gradient((each * probe).sum(), network) for each in (ours, theirs))
    assert (found - expected).norm() <= 1e-2 * expected.norm()
    assert not [name for name, _ in network.named_parameters() if "eps" in name]
