"""What the Tree-LSTMs and the Graph LSTM share: they follow the arcs of a parse, however far, in one layer."""

from graphshift.graphs.schema import Schema
from graphshift.nn.backbones.base import Layer
from graphshift.settings.shared import ModelSettings


class RecurrentLayer(Layer):
    reads_arcs = True

    @classmethod
    def objection(cls, model: ModelSettings, schema: Schema) -> str | None:
        if schema.parses:
            return None
        return (
            f"the backbone '{cls.name}' follows the arcs and word order of a parse, which these graphs lack. "
            "Choose another `model.backbone`."
        )
