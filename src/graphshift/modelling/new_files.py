"""Open a file for a model that exists already."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from graphshift.delivery.scorer import Scorer
from graphshift.errors import UserError
from graphshift.inputs.opening import Input, open_input


@dataclass(frozen=True)
class NewFile:
    path: Path
    smiles: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def opened_for(self, scorer: Scorer, targets: Sequence[str] = ()) -> Input:
        data = self._opened(scorer.card.smiles, [*scorer.card.feature_columns, *targets])
        scorer.require_kind(data.molecules)
        for remark in (*data.remarks, *data.repairs, *data.encoding_remarks()):
            print(f"{self.path}: {remark}", file=sys.stderr)
        return data

    def _opened(self, trained_on: str | None, columns: Sequence[str]) -> Input:
        """The column that had to be named for training is the first guess."""
        if trained_on and not self.smiles:
            with suppress(UserError):
                return open_input(self.path, trained_on, self.sheet, columns, self.encoding)
        return open_input(self.path, self.smiles, self.sheet, columns, self.encoding)
