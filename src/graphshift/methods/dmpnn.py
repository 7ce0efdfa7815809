from typing import Any

from graphshift.methods.erm import ERM
from graphshift.settings.shared import ModelSettings


class DMPNN(ERM):
    """A directed message-passing network (Yang et al., 2019), as in chemprop: ERM on the backbone `directed`."""

    name = "dmpnn"

    @classmethod
    def network(cls, settings: Any, model: ModelSettings) -> ModelSettings:
        return model.model_copy(update={"backbone": "directed", "virtual_node": False})
