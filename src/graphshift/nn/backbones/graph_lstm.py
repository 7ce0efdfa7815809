import torch
from torch import Tensor

from graphshift.graphs.batch import Edges
from graphshift.graphs.schema import Schema
from graphshift.nn.backbones.recurrent import RecurrentLayer
from graphshift.nn.level_lstm import LevelLSTM
from graphshift.settings.shared import ModelSettings


class GraphLSTM(RecurrentLayer):
    """Graph LSTM (Peng et al., 2017): one LSTM along the edges that point right, and one along those that point left.

    Either set is acyclic, whatever the graph. An edge's type says whether it leaves a head or a child, and each type
    has its own weights. The two LSTMs share the width, and their states stand side by side.
    """

    name = "graph-lstm"

    def __init__(self, width: int, edge_width: int, batch_norm: bool) -> None:
        super().__init__(width, 0, batch_norm)
        self.rightward = LevelLSTM(width, width - width // 2, edge_width, types=2)
        self.leftward = LevelLSTM(width, width // 2, edge_width, types=2)

    @classmethod
    def objection(cls, model: ModelSettings, schema: Schema) -> str | None:
        if model.width < 2:
            return "the two directions of a Graph LSTM share its width. Raise `model.width`."
        return super().objection(model, schema)

    def forward(self, h: Tensor, edges: Edges) -> Tensor:
        arcs = edges.arcs
        passes = ((self.rightward, arcs.rightward), (self.leftward, arcs.leftward))
        return torch.cat([lstm(h, edges, levels, arcs.from_head) for lstm, levels in passes], dim=1)
