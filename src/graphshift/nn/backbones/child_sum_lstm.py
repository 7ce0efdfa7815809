from torch import Tensor

from graphshift.graphs.batch import Edges
from graphshift.graphs.graph_set import GraphSet
from graphshift.nn.backbones.recurrent import RecurrentLayer
from graphshift.nn.level_lstm import LevelLSTM
from graphshift.settings.shared import ModelSettings


class ChildSumLSTM(RecurrentLayer):
    """Child-sum Tree-LSTM (Tai et al., 2015): from the leaves up, with any number of children, in no order.

    A node's gates read the sum of its children's states, and each child's forget gate reads that child's alone.
    """

    name = "child-sum-lstm"

    def __init__(self, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__(width, 0, batch_norm)
        self.lstm = LevelLSTM(width, width, edge_width)

    @classmethod
    def check(cls, model: ModelSettings, graphs: GraphSet) -> None:
        graphs.require_trees()

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        return self.lstm(h, edges, edges.arcs.upward)
