"""The settings that every method, or every data set, shares."""

from typing import Annotated, Literal

from pydantic import Field

from graphshift.settings.base import Settings


class ModelSettings(Settings):
    """The network that every method of a column builds on."""

    backbone: str = "gin"
    layers: int = Field(3, ge=1)
    width: int = Field(64, ge=1)
    readout: Literal["mean", "sum", "max", "root"] = "mean"
    batch_norm: bool = True
    dropout: float = Field(0.0, ge=0, lt=1)
    last_relu: bool = True  # without it, the last layer's embeddings may be negative
    virtual_node: bool = False
    node_cycles: int | None = Field(None, ge=3, le=8)  # add counts of induced cycles up to this length to the nodes
    word_dropout: float = Field(0.0, ge=0, lt=1)  # of whole words, where the data has a vocabulary

    messages_from: Literal["self", "neighbours", "both"] = "both"
    normalisation: Literal["none", "mean", "symmetric"] = "symmetric"
    edge_features: bool = True
    children: int = Field(2, ge=1)  # the most that a node may have


# The settings that one backbone alone reads.
BACKBONE_SETTINGS = {
    "messages_from": "plain",
    "normalisation": "plain",
    "edge_features": "plain",
    "children": "n-ary-lstm",
}


# The settings that one optimiser or schedule alone reads.
TRAINING_READERS = {
    "momentum": ("optimiser", "sgd"),
    "decay_after": ("schedule", "steps"),
    "decay_factor": ("schedule", "steps"),
}


class TrainingSettings(Settings):
    epochs: int = Field(100, ge=1)
    batch_size: int = Field(32, ge=1)
    lr: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.0, ge=0)
    patience: int | None = Field(None, ge=1)  # stop after this many epochs without a better validation score
    sampling: Literal["shuffled", "class-balanced"] = "shuffled"
    optimiser: Literal["adam", "adamw", "sgd"] = "adam"
    momentum: float = Field(0.9, ge=0, lt=1)
    clip_norm: float | None = Field(None, gt=0)  # a longer gradient is scaled down to this length
    schedule: Literal["constant", "steps", "cosine"] = "constant"
    decay_after: list[Annotated[int, Field(ge=1)]] = []  # the epochs after which `steps` lowers the rate
    decay_factor: float = Field(0.1, gt=0, le=1)
    warmup_epochs: float = Field(0.0, ge=0)

    def objection(self) -> str | None:
        """To a setting that would do nothing."""
        if self.schedule == "steps" and not self.decay_after:
            return "`training.schedule: steps` needs `training.decay_after`, a list of epochs."
        for name, (choice, reader) in TRAINING_READERS.items():
            if getattr(self, choice) != reader and getattr(self, name) != type(self).model_fields[name].default:
                return f"only `training.{choice}: {reader}` reads `training.{name}`. Set the one, or remove the other."
        return None


DateOrder = Literal["dmy", "mdy", "ymd", "number"]


class SplitSettings(Settings):
    """How a source's graphs are divided. Limits then draw a subsample that keeps the class shares."""

    # Unset, the rule and the shares follow from the data, and planning fills them in.
    by: Literal["source", "scaffold", "size", "date", "group", "column", "random"] | None = None
    column: str | None = None
    date_order: DateOrder | None = None  # of day, month and year, where the dates leave it in doubt
    val_share: float | None = Field(None, gt=0, lt=1)
    test_share: float | None = Field(None, gt=0, lt=1)
    validate_on_largest: float | None = Field(None, gt=0, lt=1)  # this share of the training graphs replaces `val`
    folds: int | None = Field(None, ge=2, le=100)  # each run is also cross-validated on `train` and `val` together
    keep_id_val: bool = False  # rows that a column marks `id_val` choose a second epoch, and are not left out
    max_train: int | None = Field(None, ge=1)
    max_val: int | None = Field(None, ge=1)
    max_test: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0)


GROUPS: dict[str, type[Settings]] = {"model": ModelSettings, "training": TrainingSettings}
