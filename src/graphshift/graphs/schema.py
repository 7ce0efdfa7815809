"""What a data set's numbers mean. A source states this before any graph is built."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

# `id_test` is held out like `test`, but drawn like `train`: the gap between the two is the cost of the shift.
# `id_val` is to `val` what `id_test` is to `test`. A store holds a part as its place here, so the order stays.
Part = Literal["train", "val", "test", "id_test", "id_val"]
PARTS: tuple[Part, ...] = ("train", "val", "test", "id_test", "id_val")
MetricName = Literal["accuracy", "roc_auc", "average_precision", "rmse", "mae"]
Standardising = Literal["none", "cleanup", "tautomers"]
STANDARDISING = {
    "none": "Molecules are used as written.",
    "cleanup": "Molecules are standardised by RDKit's cleanup. Tautomers stay apart.",
    "tautomers": "Molecules are standardised by RDKit's cleanup, and take their canonical tautomer.",
}
Level = Literal["graph", "node", "edge"]
ATTRIBUTES = "attributes"  # the note that holds all of a level's, side by side


class Attribute(BaseModel):
    """A column of the user's file, or an attribute of nodes or edges, that joins the features."""

    model_config = ConfigDict(frozen=True)

    level: Level
    columns: int
    categories: int = 0  # if set, each column is one-hot; if not, it is standardised with the next two
    mean: float = 0
    sd: float = 1

    @property
    def width(self) -> int:
        return self.columns * (self.categories or 1)


class Column(BaseModel):
    """A category that each graph has, which a method may take as its environment."""

    model_config = ConfigDict(frozen=True)

    values: tuple[str, ...]
    oracle: bool = False  # known only because the data is synthetic; tables mark the runs that use it


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True)

    classes: tuple[str, ...]  # empty for regression; of two, the second is the positive one
    metric: MetricName
    endpoints: tuple[str, ...] = ()  # if there are several; each then has two classes, or is a number
    endpoint_classes: tuple[tuple[str, ...], ...] = ()  # what each calls its classes, if the source knows
    node_categories: tuple[int, ...] = ()  # the size of each categorical column of `x`; empty if `x` is real
    edge_categories: tuple[int, ...] = ()  # the same for `edge_attr`
    columns: dict[str, Column] = {}
    directed: bool = False  # if not, each edge is stored in both directions
    molecules: bool = False  # read by RDKit, so that each graph has the note `fingerprint`
    has_smiles: bool = False  # the source can give each graph's SMILES, from which fingerprints are derived
    standardise: Standardising = "none"  # what was done to each molecule before its features were taken
    attributes: dict[str, Attribute] = {}
    label_shifts: dict[str, tuple[int, ...]] = {}  # added to each column of `x` or `edge_attr` that had negative labels
    parses: bool = False  # each node has the note `position`, and each edge `from_head`
    roots: Literal[0, 1, 2] = 0  # in a node or an edge task, the label belongs to this many first nodes of each graph
    vocabulary: int = 0  # if set, the shared table lists each node's words by numbers below this, padded with 0

    def classes_of(self, endpoint: int) -> tuple[str, ...]:
        return self.endpoint_classes[endpoint] if self.endpoint_classes else self.classes
