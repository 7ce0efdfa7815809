from typing import Any

from pydantic import Field

from graphshift.methods.erm import ERM
from graphshift.settings.search import OneOf


class GSN(ERM):
    """Graph substructure networks (Bouritsas et al., 2022): ERM, with substructure counts in every message.

    This is GSN-e. The pipeline counts the substructures through each edge once, and each layer embeds the one-hot
    counts c_ji as it does bond features: on GIN, h_i' = MLP((1 + eps) h_i + sum_j ReLU(h_j + c_ji + bond_ji)).
    https://arxiv.org/abs/2006.09252
    """

    name = "gsn"
    search_space = {**ERM.search_space, "max_cycle": OneOf(3, 4, 5, 6)}

    class Settings(ERM.Settings):
        max_cycle: int = Field(6, ge=3, le=8)  # count induced cycles of length 3 to this
        paths: bool = False  # also count induced paths of three nodes, which trees have

    @classmethod
    def derived_features(cls, settings: Any) -> dict[str, dict[str, Any]]:
        return {"substructures": {"max_cycle": settings.max_cycle, "paths": settings.paths}}
