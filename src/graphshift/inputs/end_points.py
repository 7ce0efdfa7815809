"""The one or several target columns of a data set, as one label for each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphshift.errors import UserError
from graphshift.inputs.base import Row, Rows, listed, option
from graphshift.inputs.target_column import TargetOptions
from graphshift.inputs.targets import read_targets
from graphshift.scoring.labels import GAP

ANY_PAIR = ("negative", "positive")  # where the end points call their two classes differently


class EndPoints:
    def __init__(self, data: Rows, names: Sequence[str], options: TargetOptions) -> None:
        self.columns = [data.index(name) for name in names]
        if repeated := [name for at, name in enumerate(names) if self.columns[at] in self.columns[:at]]:
            raise UserError(f"{data.path}: the target {repeated[0]!r} is named twice. Name it once.")
        self._targets = targets = read_targets(data, names, options)
        self.names = [each.name for each in targets]
        self.remarks = [remark for each in targets for remark in each.remarks]
        self.repairs = [repair for each in targets for repair in each.repairs]
        self.classes = targets[0].classes if len({each.classes for each in targets}) == 1 else ANY_PAIR
        if len(targets) > 1:
            self._require_one_kind(data)

    def schema_fields(self) -> dict[str, Any]:
        fields = {"classes": self.classes, "metric": self._targets[0].metric}
        if len(self._targets) == 1:
            return fields
        return fields | {"endpoints": self.names, "endpoint_classes": [each.classes for each in self._targets]}

    def has_value(self, row: Row) -> bool:
        return any(each.value_in(row) is not None for each in self._targets)

    def of(self, row: Row) -> int | float | np.ndarray | None:
        """None if every cell is empty. A dropped cell is a gap beside others that count, or else raises `Rejected`."""
        values = [each.value_in(row) for each in self._targets]
        if all(value is None for value in values):
            for each in self._targets:
                each.require_kept(row)
            return None
        gap = GAP if self.classes else np.nan
        return values[0] if len(values) == 1 else np.array([gap if value is None else value for value in values])

    def _require_one_kind(self, data: Rows) -> None:
        amounts = [each.name for each in self._targets if not each.classes]
        if amounts and (others := [name for name in self.names if name not in amounts]):
            raise UserError(
                f"{data.path}: the end points of one model must be of one kind, but {listed(amounts)} would be amounts "
                f"and {listed(others)} classes. Fit them apart, or add {option('task', 'regression')}."
            )
        if many := [each.name for each in self._targets if len(each.classes) > 2]:
            raise UserError(
                f"{data.path}: with several end points each has two classes or is an amount, but {many[0]!r} has more. "
                f"Fit it alone, or add {option('task', 'regression')}."
            )
