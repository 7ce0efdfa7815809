"""From docstrings and comments to blocks of Markdown."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Blocks = Iterator[str]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plain(text: str) -> str:
    """Outside backticks, the signs of an equation must not be taken for Markdown."""
    pieces = re.split(r"(`[^`]*`)", " ".join(text.split()))
    return "".join(
        piece if piece.startswith("`") else re.sub(r"([*|]|(?<!\w)_)", r"\\\1", piece).replace("<", "&lt;")
        for piece in pieces
    )


def sentence(text: str) -> str:
    return plain(text[:1].upper() + text[1:])


def docstring(owner: Any) -> Blocks:
    """Its first paragraph as text. The rest has equations and columns, so it keeps its layout."""
    summary, _, rest = inspect.cleandoc(owner.__doc__ or "").partition("\n\n")
    link = re.search(r"(,? ?)(https://[^\s)]+)", summary + " " + rest)
    summary, rest = (text.replace(link[0], "") if link else text for text in (summary, rest))
    yield from filter(None, [plain(summary) + (f" [The paper]({link[2]})." if link else "")])
    if rest:
        yield f"```text\n{rest.rstrip()}\n```"


def comments_of(owner: type) -> dict[str, str]:
    """For each annotated attribute of a class, the comment after it, or else the one on the line before it."""
    lines, found = (source := textwrap.dedent(inspect.getsource(owner))).splitlines(), {}
    (definition,) = ast.parse(source).body
    for node in getattr(definition, "body", []):
        if isinstance(node, ast.AnnAssign):
            after, before = lines[(node.end_lineno or 0) - 1][node.end_col_offset :], lines[node.lineno - 2].strip()
            comment = after.strip() or (before.removesuffix(".") if before.startswith("#") else "")
            found[ast.unparse(node.target)] = comment.removeprefix("# ")
    return found
