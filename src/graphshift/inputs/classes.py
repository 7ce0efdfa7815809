"""A target column as classes: which texts are one class, and which of two is the positive one."""

import re
from collections.abc import Sequence

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.base import listed, option
from graphshift.inputs.cells import clean, is_missing, plain_name
from graphshift.inputs.numerals import number
from graphshift.inputs.target_column import Target, TargetColumn

YES = {"1", "true", "t", "yes", "y", "active", "positive", "pos", "+", "hit", "wahr", "vrai", "ja", "oui"}
NO = {"0", "-1", "false", "f", "no", "n", "inactive", "negative", "neg", "-", "decoy", "falsch", "faux", "nein", "non"}
MISSING_UNLESS_A_CLASS = ("-", "none")
_BELOW_ZERO = {"-1", "negative", "neg", "-"}
_WRITTEN_BY_A_PROGRAM = re.compile(r"[-+]?(0|[1-9]\d*)([.,]0*)?|-?\d[.,]\d+[eE][-+]\d+")  # 1, 1.0 or 1.000e+00


def labels_of(cells: list[str], numbers: dict[str, float]) -> dict[str, str]:
    """Equal for `Active` and `active.`, and for 1 and 1.0. But 2E1 is not 20, 007 is not 7, and 1.10 is not 1.1."""
    are_whole = all(value.is_integer() for value in numbers.values())
    return {
        cell: str(int(numbers[cell]))
        if cell in numbers and are_whole and _WRITTEN_BY_A_PROGRAM.fullmatch(clean(cell))
        else plain_name(cell).removesuffix(".")
        for cell in cells
    }


def read_classes(column: TargetColumn, labels: dict[str, str], positive: str | None) -> Target:
    """`labels` has the label of each text that is not empty."""
    remarks, repairs = [], []
    found = set(labels.values())
    if len(found) > 2 and found <= YES | NO:
        if _zero_is_the_middle(found):
            repairs += [] if {"0", "-1"} <= found else ["The label 0 is a class of its own, between the two signs."]
        else:
            labels = {cell: "1" if label in YES else "0" for cell, label in labels.items()}
            remarks.append(f"{listed(sorted(found & YES))} count as 1, and {listed(sorted(found & NO))} as 0.")
    names: dict[str, str] = {}  # each class goes by its commonest spelling
    for cell in sorted(labels, key=lambda cell: -column.counts[cell]):
        names.setdefault(labels[cell], labels[cell] if re.fullmatch(r"-?\d+", labels[cell]) else clean(cell))
    if texts := [name for name in names.values() if _would_change_as_a_number(name)]:
        repairs.append(f"Labels that look like numbers are kept as text: {listed(sorted(texts))}.")
    order = _in_order(column, names, column.rows_with(labels), positive)
    codes = {label: code for code, label in enumerate(order)}
    values: dict = {entry: codes[labels[entry.cell]] for entry in column.entries if entry.cell in labels}
    return Target(column, tuple(names[label] for label in order), values, {}, tuple(remarks), tuple(repairs))


def _zero_is_the_middle(labels: set[str]) -> bool:
    """In `positive, 0, negative` it is. In `1, 0, positive, negative` two spellings of a pair are mixed."""
    is_second_pair = "1" in labels and len(labels & YES) > 1 and "-1" not in labels
    return "0" in labels and bool(labels & _BELOW_ZERO) and not is_second_pair


def _would_change_as_a_number(label: str) -> bool:
    return (value := number(label)) is not None and label != repr(value).removesuffix(".0")


def _in_order(column: TargetColumn, names: dict[str, str], rows: int, positive: str | None) -> list[str]:
    order = sorted(names, key=lambda label: (number(label) is None, number(label) or 0, label))
    shown = listed([names[label] for label in order])
    if len(order) < 2:
        raise UserError(f"{column.name} has only the value {shown}, so there is nothing to learn.")
    if len(order) > limits.CLASSES or (len(order) > 20 and 2 * len(order) > rows):
        raise UserError(
            f"{column.name} has {len(order):,} different labels in {rows:,} rows, such as {listed(order, 3)}. "
            f"The limit is {limits.CLASSES:,}, with two rows each on average. Write amounts as bare numbers."
        )
    if len(order) > 2 and positive is not None:
        raise UserError(f"{column.name} has the classes {shown}, and {option('positive', positive)} needs just two.")
    if len(order) == 2:
        chosen = _told_positive(order, not column.data.molecules) if positive is None else _named(order, positive)
        if chosen is None:
            problem = "which is positive cannot be told" if positive is None else f"{positive!r} is neither"
            raise UserError(
                f"{column.name} has the classes {shown}, and {problem}. Name one: {option('positive', 'LABEL')}."
            )
        order.sort(key=lambda label: label == chosen)
    return order


def _named(pair: list[str], given: str) -> str | None:
    label, value = plain_name(given).removesuffix("."), number(given)
    # YAML reads `positive: yes` as true, so either truth value finds its like.
    alike = [each for each in pair if each in {"true": YES, "false": NO}.get(label, ())]
    alike += [each for each in pair if value is not None and value in (number(each), number(each, ","))]
    return label if label in pair else alike[0] if len(alike) == 1 else None


def _told_positive(pair: list[str], are_codes: bool) -> str | None:
    for label, other in (pair, pair[::-1]):
        negations = [f"{prefix}{gap}{label}" for prefix in ("non", "not", "no", "in", "un") for gap in ("", " ", "-")]
        if (label in YES and other in NO) or other in negations or (label[-1:], other) == ("+", f"{label[:-1]}-"):
            return label
    return pair[1] if are_codes and number(pair[1]) is not None else None  # as PyG numbers them


def known_classes(column: TargetColumn, classes: Sequence[str], missing: Sequence[str]) -> Target:
    """A column read against the classes of a model, which may spell them otherwise, or have more of them."""
    cells = [cell for cell in column.counts if not (is_missing(cell) or is_among(cell, missing))]
    mark = "," if column.data.decimal_comma else "."
    numbers = {text: value for text in (*cells, *classes) if (value := number(text, mark)) is not None}
    labels = labels_of([*cells, *classes], numbers)
    codes = {labels[name]: code for code, name in enumerate(classes)}
    if len(classes) == 2:  # yes and no may stand for active and inactive
        sides = [side for name in classes for side in (YES, NO) if labels[name] in side]
        codes = {
            label: code for code, side in enumerate(sides) for label in side if len(sides) == 2 and sides[0] != sides[1]
        } | codes
    if unknown := [cell for cell in cells if labels[cell] not in codes and labels[cell] not in MISSING_UNLESS_A_CLASS]:
        raise UserError(
            f"{column.place(unknown[0])}: {clean(unknown[0])!r} is none of the model's classes, {listed(classes)}. "
            "Mend that cell, or count it as empty with `--missing`."
        )
    values: dict = {
        each: codes[labels[each.cell]] for each in column.entries if each.cell in cells and labels[each.cell] in codes
    }
    return Target(column, tuple(classes), values)


def is_among(cell: str, texts: Sequence[str]) -> bool:
    """As text or as a number, so that -100 finds -100.0 too."""
    values = {number(text) for text in texts} - {None}
    return bool(texts) and (
        plain_name(cell) in map(plain_name, texts) or bool(values & {number(cell), number(cell, ",")})
    )
