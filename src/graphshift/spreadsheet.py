"""CSV that a spreadsheet can open without running a user's text as a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")


def csv_text(rows: Sequence[Mapping[str, Any]], fields: Sequence[str] | None = None) -> str:
    text, fields = io.StringIO(), fields or list(rows[0])
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(fields)
    writer.writerows([as_text(row[field]) for field in fields] for row in rows)
    return text.getvalue()


def as_text(value: Any) -> Any:
    is_formula = isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value)
    return f"'{value}" if is_formula else value


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell
