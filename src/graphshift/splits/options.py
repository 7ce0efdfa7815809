"""A split as the user writes it, and as the record keeps it."""

import re
from typing import Any

from graphshift.datasets.base import Source
from graphshift.datasets.file import File
from graphshift.datasets.network import UserNetwork
from graphshift.errors import UserError
from graphshift.settings.checking import parse
from graphshift.settings.shared import SplitSettings
from graphshift.splits.rules import DEFAULT_SHARE

BY_COLUMN = ("date", "group", "column")
_SETTING = re.compile(r"(?:^|,)\s*(\w+)\s*=\s*([^,]*)$")


def parse_split(text: str) -> dict[str, Any]:
    """`--split` as the `split:` of params.yaml: RULE, RULE:COLUMN or COLUMN, then perhaps `,seed=1` and the like."""
    values: dict[str, Any] = {}
    rest = text.strip()
    while match := _SETTING.search(rest):
        try:
            kind = str if match[1] == "date_order" else int if match[2].isdecimal() else float
            values[match[1]] = kind(match[2])
        except ValueError:
            raise UserError(f"--split: {match[1]}: {match[2]!r} is not a number.") from None
        rest = rest[: match.start()].strip()
    rule, colon, column = rest.partition(":")
    rule = rule.strip().lower()
    if rule in BY_COLUMN:
        if not column.strip():
            raise UserError(f"--split {rule} needs a column: write `--split {rule}:COLUMN`.")
        values |= {"by": rule, "column": column.strip()}
    elif rule in ("scaffold", "size", "random") and not colon:
        values["by"] = rule
    elif rest:
        values |= {"by": "column", "column": rest}
    try:
        return parse(SplitSettings, values, "").model_dump(exclude_unset=True)
    except UserError as error:
        raise UserError(str(error).replace("params.yaml:", "--split:")) from None


def resolve_split(settings: SplitSettings, source: Source) -> SplitSettings:
    """With the rule and shares that will be used, and nothing that the rule ignores. Refuses what cannot be done."""
    fixed = source.fixed_split()
    data = source.input if isinstance(source, File | UserNetwork) and not fixed else None
    by = settings.by or ("column" if settings.column else None)
    if fixed and (by not in (None, "source") or settings.val_share or settings.test_share):
        raise UserError(f"its split is fixed, because {fixed}. Remove `split.by`, its column and its shares.")
    by = by or ("source" if data is None else "scaffold" if data.molecules else "size")
    choices = "scaffold, size, date, group, column or random" if data and data.molecules else "size or random"
    if by == "source" and data:
        raise UserError(f"a file has no split of its own. Set `split.by` to {choices}.")
    if by == "scaffold" and not (data and data.molecules):
        raise UserError("a scaffold split needs a file of molecules. Split by size or at random instead.")
    if by in BY_COLUMN:
        if data is None:
            raise UserError(f"`split.by: {by}` needs a file with columns. Set it to source, {choices}.")
        if settings.column is None:
            raise UserError(f"`split.by: {by}` needs `split.column`.")
        try:
            data.index(settings.column)
        except UserError as error:
            rules = "scaffold, size, random, date:COLUMN, group:COLUMN or column:COLUMN"
            raise UserError(f"{error} A split is one of {rules}.") from None

    if settings.date_order and by != "date":
        raise UserError("only a split by date reads `split.date_order`. Remove it.")
    if settings.keep_id_val and by != "column":
        raise UserError("only a split by a column reads `split.keep_id_val`. Remove it.")

    shares = {"val_share": settings.val_share, "test_share": settings.test_share}
    if by == "source" and any(shares.values()):
        raise UserError(f"the source's own split has fixed shares. Leave them out, or set `split.by` to {choices}.")
    if by not in ("source", "column"):
        shares = {name: share or DEFAULT_SHARE for name, share in shares.items()}
    if sum(share or 0 for share in shares.values()) >= 1:
        raise UserError("`val_share` and `test_share` leave nothing to train on. Their sum must be under 1.")
    return settings.model_copy(update={"by": by, "column": settings.column if by in BY_COLUMN else None, **shares})
