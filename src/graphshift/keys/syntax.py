"""Hashes of source code, the same in every version of Python."""

import ast
from collections.abc import Collection
from typing import Any

from graphshift.keys.digests import digest

SHOWS_TEXT = ("print", "warn")


def syntax_digest(tree: ast.AST) -> str:
    """A hash that comments, docstrings and layout do not move."""
    return digest(_canonical(tree))


def imports_of(tree: ast.AST) -> list[str]:
    """Every name that may be an imported module: `from a import b` gives `a` and `a.b`."""
    imported = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imported += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return imported


def computing_part(source: str | bytes, without: Collection[str] = ()) -> ast.AST:
    """The tree of what a module computes: no type annotation, no message, and none of the functions `without`."""
    tree = ast.parse(source)
    names = _names_in(tree)
    tree = _Undecorated({"objection", *without}).visit(tree)  # an objection only ever refuses a study
    return _WithoutImports(names - _names_in(tree)).visit(tree)


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


class _Undecorated(ast.NodeTransformer):
    def __init__(self, dropped: Collection[str]) -> None:
        self.dropped = dropped

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST | None:
        node.returns = None
        return None if node.name in self.dropped else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        # Here a name with an annotation and no value can be a dataclass's field, so the name stays.
        node.body = [
            ast.Expr(each.target) if isinstance(each, ast.AnnAssign) and not each.value else each for each in node.body
        ]
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return ast.Assign([node.target], self.visit(node.value)) if node.value else None

    def visit_If(self, node: ast.If) -> ast.AST | None:
        is_for_types = getattr(node.test, "id", None) == "TYPE_CHECKING" and not node.orelse
        return None if is_for_types else self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return _WithoutText().visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Assert(node.test)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        shows_text = getattr(node.func, "id", getattr(node.func, "attr", None)) in SHOWS_TEXT
        return _WithoutText().visit(node) if shows_text else self.generic_visit(node)


class _WithoutText(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant("text") if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return ast.Constant("text")


class _WithoutImports(ast.NodeTransformer):
    def __init__(self, unused: Collection[str]) -> None:
        self.unused = {*unused, "annotations"}

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST | None:
        node.names = [alias for alias in node.names if (alias.asname or alias.name) not in self.unused]
        return node if node.names else None

    visit_ImportFrom = visit_Import


def _canonical(node: Any) -> Any:
    """`ast.dump` changes with Python's version, mostly by new fields that are empty. This leaves empty fields out."""
    if isinstance(node, list):
        return [_canonical(item) for item in node if not _is_inert(item, node)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST):
        fields = {name: _canonical(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {name: value for name, value in fields.items() if value not in (None, [])}]
    return node


def _is_inert(node: Any, siblings: list[Any]) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    # Some versions pad the parts of an f-string with empty strings.
    is_padding = isinstance(node, ast.Constant) and node.value == "" and ast.FormattedValue in map(type, siblings)
    return is_docstring or is_padding
