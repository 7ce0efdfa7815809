"""The settings that every method, or every data set, shares."""

from typing import Annotated, Literal

from pydantic import Field

from graphshift.settings.base import Settings


class ModelSettings(Settings):
    """The network that every method of a column builds on."""

    backbone: str = "gin"  # the kind of layer, or a whole network
    layers: int = Field(3, ge=1)  # rounds of message passing
    width: int = Field(64, ge=1)  # the length of each node's vector
    # How a graph's nodes become one vector. `root` reads the root of a parse, or of a node or edge task.
    readout: Literal["mean", "sum", "max", "root"] = "mean"
    head: Literal["mlp", "linear"] = "mlp"  # from that vector to the logits, by two linear maps or by one
    batch_norm: bool = True  # BatchNorm after each layer
    dropout: float = Field(0.0, ge=0, lt=1)  # after each layer
    last_relu: bool = True  # whether the last layer ends in a ReLU, as the others do
    virtual_node: bool = False  # a vector for each graph, which every node reads and writes between layers
    # Add to each node its counts of induced cycles of length 3 to this: 0, 1, 2, 3, or 4 and more.
    node_cycles: int | None = Field(None, ge=3, le=8)
    word_dropout: float = Field(0.0, ge=0, lt=1)  # of whole words, where the data has a vocabulary

    messages_from: Literal["self", "neighbours", "both"] = "both"  # for the backbone `plain`: whose vectors a node sums
    # For `plain`: divide a message by nothing, by the receiver's degree, or by the root of both degrees.
    normalisation: Literal["none", "mean", "symmetric"] = "symmetric"
    edge_features: bool = True  # for `plain`: whether the edges' features are read
    children: int = Field(2, ge=1)  # for `n-ary-lstm`: the most that a node may have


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
    epochs: int = Field(100, ge=1)  # passes over the training graphs. The one with the best validation score is kept
    batch_size: int = Field(32, ge=1)  # graphs in each step
    lr: float = Field(1e-3, gt=0)  # the learning rate
    weight_decay: float = Field(0.0, ge=0)  # as the optimiser defines it
    patience: int | None = Field(None, ge=1)  # stop after this many epochs without a better validation score
    # `class-balanced` draws the classes equally often, in as many steps.
    sampling: Literal["shuffled", "class-balanced"] = "shuffled"
    optimiser: Literal["adam", "adamw", "sgd"] = "adam"  # the weight decay of `adamw` shrinks the weights directly
    momentum: float = Field(0.9, ge=0, lt=1)  # of `sgd`
    clip_norm: float | None = Field(None, gt=0)  # a longer gradient is scaled down to this length
    # `cosine` lowers the learning rate step by step, to 0 at the end.
    schedule: Literal["constant", "steps", "cosine"] = "constant"
    decay_after: list[Annotated[int, Field(ge=1)]] = []  # the epochs after which `steps` lowers the rate
    decay_factor: float = Field(0.1, gt=0, le=1)  # what `steps` then multiplies the rate by
    # The rate is also scaled by a factor that rises from 0 to 1 over this many epochs.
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

    # Unset, it is a built-in data set's own split, `scaffold` for a file of molecules, and else `size`.
    by: Literal["source", "scaffold", "size", "date", "group", "column", "random"] | None = None
    column: str | None = None  # the column of dates, groups or parts
    date_order: DateOrder | None = None  # of day, month and year, where the dates leave it in doubt
    val_share: float | None = Field(None, gt=0, lt=1)  # 0.1 unless set
    test_share: float | None = Field(None, gt=0, lt=1)  # 0.1 unless set
    validate_on_largest: float | None = Field(None, gt=0, lt=1)  # this share of the training graphs replaces `val`
    folds: int | None = Field(None, ge=2, le=100)  # each run is also cross-validated on `train` and `val` together
    keep_id_val: bool = False  # rows that a column marks `id_val` choose a second epoch, and are not left out
    max_train: int | None = Field(None, ge=1)  # subsample the training graphs, keeping the class shares
    max_val: int | None = Field(None, ge=1)  # the same for `val` and `id_val`
    max_test: int | None = Field(None, ge=1)  # the same for `test` and `id_test`
    seed: int = Field(0, ge=0)  # it moves subsamples, and splits by scaffold, by group and at random


GROUPS: dict[str, type[Settings]] = {"model": ModelSettings, "training": TrainingSettings}
