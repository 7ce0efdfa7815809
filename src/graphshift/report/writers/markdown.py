"""Markdown that also reads well unrendered, on a terminal."""

from rich.cells import cell_len

from graphshift.markup import escape
from graphshift.report.document import Entry, Table


def markdown_text(heading: str, warnings: list[str], table: Table, troubles: list[str], *verdicts: str) -> str:
    blocks = [f"## {escape(heading)}", *(f"**{escape(warning)}**" for warning in warnings)]
    blocks += [
        escape(table.title),
        _table(table),
        _bullets(table.notes),
        _bullets(troubles, "*"),
        *map(escape, verdicts),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _bullets(lines: list[str], bullet: str = "-") -> str:
    return "\n".join(f"{bullet} {escape(line)}" for line in lines)


def _table(table: Table) -> str:
    columns = [
        _column(name, [row[place] for row in table.entries], place < table.text_columns)
        for place, name in enumerate(table.header)
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def _column(name: str, entries: list[Entry], is_text: bool) -> list[str]:
    """The header, the rule and the entries, of one width. Marks hang to the right, so that digits stay in line."""
    bodies = [("**" if entry.bold else "") + escape(entry.text) for entry in entries]
    tails = [("**" if e.bold else "") + (f" {e.signs}" if e.signs else "") for e in entries]
    texts = [escape(name), *(body + tail.ljust(max(map(len, tails))) for body, tail in zip(bodies, tails, strict=True))]
    width = max(3, *map(cell_len, texts))
    gaps = [" " * (width - cell_len(text)) for text in texts]
    lines = [text + gap if is_text else gap + text for text, gap in zip(texts, gaps, strict=True)]
    return [lines[0], "-" * (width - 1) + ("-" if is_text else ":"), *lines[1:]]
