"""What a target column asks for: two classes, several, or a number."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.base import Rejected, Row, Rows, listed, option
from graphshift.inputs.cells import clean, is_missing, plain_name
from graphshift.inputs.numerals import number, read_numbers

Task = Literal["auto", "classification", "regression"]
Censored = Literal["refuse", "keep", "drop"]

MOST_NUMBERED_CLASSES = 10  # with more whole numbers than this, a table's column is an amount
_YES = {"1", "true", "t", "yes", "y", "active", "positive", "pos", "+", "hit", "wahr", "vrai", "ja", "oui"}
_NO = {"0", "-1", "false", "f", "no", "n", "inactive", "negative", "neg", "-", "decoy", "falsch", "faux", "nein", "non"}
_MISSING_UNLESS_A_CLASS = ("-", "none")
_BOUND = re.compile(r"^(?:[<>]=?|[~\u2264\u2265\u2248])\s*(?=[-+.,]?\d)")


@dataclass(frozen=True)
class Target:
    column: int
    classes: tuple[str, ...]  # empty for regression; of two, the second is the positive one
    values: dict[str, int | float]  # for each text in the column that is not empty
    dropped: frozenset[str] = field(default_factory=frozenset)

    @property
    def metric(self) -> Literal["accuracy", "roc_auc", "rmse"]:
        return "roc_auc" if len(self.classes) == 2 else "accuracy" if self.classes else "rmse"

    def of(self, row: Row) -> int | float | None:
        """None if the cell is empty. Raises `Rejected`."""
        if (cell := row.cells[self.column]) in self.dropped:
            raise Rejected(f"its target {clean(cell)!r} is a bound, not a value")
        return self.values.get(cell)


def read_target(
    data: Rows, name: str, task: Task = "auto", positive: str | None = None, censored: Censored = "refuse"
) -> Target:
    column = _Column(data, data.index(name))
    cells = [cell for cell in column.counts if not is_missing(cell)]
    firm = [cell for cell in cells if plain_name(cell) not in _MISSING_UNLESS_A_CLASS]
    bare = _bare_numbers(firm)
    column.lines |= {bare[cell]: column.lines[cell] for cell in reversed(firm)}
    parsed = read_numbers(bare.values(), column.place, data.decimal_comma)
    numbers = {cell: parsed[bare[cell]] for cell in firm if bare[cell] in parsed}
    bounds = [cell for cell in numbers if _BOUND.match(clean(cell))]
    words = [cell for cell in firm if cell not in numbers]
    if not cells:
        raise UserError(
            f"{column.name} has no value in any row with a graph. Choose another {option('target', 'COLUMN')}."
        )

    # Words such as TRUE and FALSE may stand among 1 and 0; any other among numbers is a slip or a unit.
    is_flag = {_label(cell, numbers) for cell in firm} <= _YES | _NO
    is_numeric = 2 * sum(column.counts[cell] for cell in numbers) > sum(column.counts[cell] for cell in firm)
    if words and (task == "regression" or (task == "auto" and is_numeric and not is_flag)):
        raise UserError(
            f"{column.place(words[0])}: {clean(words[0])!r} is not a number. Mend or empty that cell, or read the "
            f"column as labels with {option('task', 'classification')}."
        )
    if bounds and (words or task == "classification" or (task == "auto" and len(numbers) == len(bounds) == 2)):
        numbers, bounds = {cell: value for cell, value in numbers.items() if cell not in bounds}, []  # <10 and >=10
        words = [cell for cell in firm if cell not in numbers]
    if bounds and censored == "refuse":
        raise UserError(
            f"{column.place(bounds[0])}: {clean(bounds[0])!r} is a bound, not a value (rows like it: "
            f"{sum(column.counts[cell] for cell in bounds):,}). Take each bound as the value with "
            f"{option('censored', 'keep')}, or leave those rows out with {option('censored', 'drop')}."
        )
    dropped = frozenset(bounds if censored == "drop" else ())
    numbers = {cell: value for cell, value in numbers.items() if cell not in dropped}

    if task == "regression" or (task == "auto" and not words and (bounds or _are_amounts(numbers, column, data))):
        if positive is not None:
            raise UserError(
                f"{column.name} holds amounts, so it has no positive class. Leave out {option('positive', positive)}."
            )
        if len(set(numbers.values())) < 2:
            raise UserError(f"{column.name} has fewer than two different values, so there is nothing to learn.")
        return Target(column.index, (), dict(numbers), dropped)

    labels = {cell: _label(cell, numbers) for cell in firm}
    if len(set(labels.values())) < 2 or (words and not is_flag):
        labels = {cell: _label(cell, numbers) for cell in cells}
    if is_flag and len(set(labels.values())) > 2 and not {"0", "-1"} <= set(labels.values()):
        labels = {cell: "1" if label in _YES else "0" for cell, label in labels.items()}
    return _classes(column, labels, positive, are_codes=not data.molecules)


class _Column:
    def __init__(self, data: Rows, index: int) -> None:
        self.data, self.index = data, index
        self.name = f"{data.path}: column {data.header[index].strip()!r}"
        self.counts: Counter[str] = Counter()
        self.lines: dict[str, int] = {}  # where each text first stands
        for row in data.plausible_rows():
            self.counts[row.cells[index]] += 1
            self.lines.setdefault(row.cells[index], row.line)

    def place(self, cell: str) -> str:
        return self.data.place(self.lines[cell], self.index)


def _bare_numbers(cells: list[str]) -> dict[str, str]:
    """Each cell without a sign such as `>`, and without a per cent sign if all have one."""
    unit = "%" if all(clean(cell).endswith("%") for cell in cells) else ""
    return {cell: _BOUND.sub("", clean(cell), count=1).removeprefix("=").removesuffix(unit) for cell in cells}


def _are_amounts(numbers: dict[str, float], column: _Column, data: Rows) -> bool:
    distinct = set(numbers.values())
    if not all(value.is_integer() for value in distinct):
        return True
    if not data.molecules and data.header[column.index] == data.default_target and data.default_target != "attribute":
        return any("." in cell for cell in numbers) and len(distinct) > MOST_NUMBERED_CLASSES  # an integer is a class
    return len(distinct) > MOST_NUMBERED_CLASSES or (len(distinct) > 2 and max(distinct) - min(distinct) > 20)


def _label(cell: str, numbers: dict[str, float]) -> str:
    """Equal for `Active` and `active.`, and for 1 and 1.0."""
    return repr(numbers[cell] + 0.0).removesuffix(".0") if cell in numbers else plain_name(cell).removesuffix(".")


def _classes(column: _Column, labels: dict[str, str], positive: str | None, are_codes: bool) -> Target:
    names: dict[str, str] = {}  # each class goes by its commonest spelling
    for cell in sorted(labels, key=lambda cell: -column.counts[cell]):
        names.setdefault(labels[cell], labels[cell] if number(labels[cell]) is not None else clean(cell))
    order = sorted(names, key=lambda label: (number(label) is None, number(label) or 0, label))
    shown = listed([names[label] for label in order])
    if len(order) < 2:
        raise UserError(f"{column.name} has only the value {shown}, so there is nothing to learn.")
    rows = sum(column.counts[cell] for cell in labels)
    if len(order) > limits.CLASSES or (len(order) > 20 and 2 * len(order) > rows):
        raise UserError(
            f"{column.name} has {len(order):,} different labels in {rows:,} rows, such as {listed(order, 3)}. "
            f"The limit is {limits.CLASSES:,}, with two rows each on average. Write amounts as bare numbers."
        )
    if len(order) > 2 and positive is not None:
        raise UserError(f"{column.name} has the classes {shown}, and {option('positive', positive)} needs just two.")
    if len(order) == 2:
        chosen = _positive(order, positive, are_codes)
        if chosen is None:
            problem = "which is positive cannot be told" if positive is None else f"{positive!r} is neither"
            raise UserError(
                f"{column.name} has the classes {shown}, and {problem}. Name one: {option('positive', 'LABEL')}."
            )
        order.sort(key=lambda label: label == chosen)
    codes = {label: code for code, label in enumerate(order)}
    return Target(column.index, tuple(names[label] for label in order), {cell: codes[labels[cell]] for cell in labels})


def _positive(pair: list[str], given: str | None, are_codes: bool) -> str | None:
    if given is not None:
        value = number(given)
        label = _label(given, {} if value is None else {given: value})
        # YAML reads `positive: yes` as true, so either truth value finds its like.
        alike = [each for each in pair if each in {"true": _YES, "false": _NO}.get(label, ())]
        return label if label in pair else alike[0] if len(alike) == 1 else None
    for label, other in (pair, pair[::-1]):
        negations = [f"{prefix}{gap}{label}" for prefix in ("non", "not", "no", "in", "un") for gap in ("", " ", "-")]
        if (label in _YES and other in _NO) or other in negations or (label[-1], other) == ("+", f"{label[:-1]}-"):
            return label
    return pair[1] if are_codes and number(pair[1]) is not None else None  # as PyG numbers them
