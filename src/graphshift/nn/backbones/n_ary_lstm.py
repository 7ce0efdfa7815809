from typing import Self

from torch import Tensor

from graphshift.graphs.batch import Edges
from graphshift.graphs.graph_set import GraphSet
from graphshift.nn.backbones.recurrent import RecurrentLayer
from graphshift.nn.level_lstm import LevelLSTM
from graphshift.settings.shared import ModelSettings


class NAryLSTM(RecurrentLayer):
    """N-ary Tree-LSTM (Tai et al., 2015): from the leaves up, with at most N children, from left to right.

    Each place among the children has its own weights, and each child's forget gate reads its siblings too.
    """

    name = "n-ary-lstm"

    def __init__(self, width: int, edge_width: int, batch_norm: bool, children: int = 2) -> None:
        super().__init__(width, 0, batch_norm)
        self.lstm = LevelLSTM(width, width, edge_width, types=children, sees_siblings=True)

    @classmethod
    def build(cls, model: ModelSettings, edge_width: int) -> Self:
        return cls(model.width, edge_width, model.batch_norm, model.children)

    @classmethod
    def check(cls, model: ModelSettings, graphs: GraphSet) -> None:
        graphs.require_trees(model.children)

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        return self.lstm(h, edges, edges.arcs.upward, edges.arcs.sibling_rank)
