"""A stock model of PyTorch Geometric as a whole backbone."""

from torch import Tensor, nn

from graphshift.graphs.batch import GraphBatch
from graphshift.nn.backbones.base import Backbone


class PyGBackbone(Backbone):
    """`__init__` sets `self.network` to a model such as `torch_geometric.nn.GIN`.

    The methods that score edges learn through edge weights, which most of PyG's layers do not take. So the weights
    multiply the messages by PyG's own masks, which every layer has.
    """

    network: nn.Module

    def forward(self, batch: GraphBatch) -> Tensor:
        from torch_geometric.explain.algorithm.utils import clear_masks, set_masks  # a job without PyG starts sooner

        edge_index = batch.edge_index
        reads_features = batch.edge_attr is not None and getattr(self.network, "supports_edge_attr", False)
        if batch.edge_weight is not None:
            set_masks(self.network, batch.edge_weight, edge_index, apply_sigmoid=False)
        try:
            return self.network(batch.x, edge_index, **({"edge_attr": batch.edge_attr} if reads_features else {}))
        finally:
            if batch.edge_weight is not None:
                clear_masks(self.network)
