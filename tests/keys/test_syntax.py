import ast

import pytest

from graphshift.keys import syntax

SAMPLE = '''
class A(B, metaclass=M):
    """Words."""

    def f(self, x: int = 1, *rest, y=None) -> str:
        return f"{x:>{y}.2f} {x!r:3} é" if x else [z async for z in (lambda: ...)()]
'''


def syntax_digest(source):
    return syntax.syntax_digest(ast.parse(source))


def computing_digest(source):
    return syntax.syntax_digest(syntax.computing_part(source))


def test_the_hash_is_the_same_in_every_python():
    assert syntax_digest(SAMPLE) == "ac8347556f26"


def test_comments_docstrings_and_layout_do_not_count():
    reworded = (
        SAMPLE.replace("Words.", "Others.").replace("-> str:", "-> str:  # why").replace("y=None", "\n y = None,")
    )
    assert syntax_digest(reworded) == syntax_digest(SAMPLE)


@pytest.mark.parametrize("other", ["f(1.0)", "f(True)", "f('1')", "f(1, '')", "f(x=1)", "g(1)", "f(1, None)"])
def test_code_does(other):
    assert syntax_digest(other) != syntax_digest("f(1)")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f(x, *y): z = x", "def f(x: int, *y: str) -> None: z: int = x"),
        ("def f(x): pass", "from a import B\nimport numpy as np\ndef f(x: B) -> np.ndarray: pass"),
        ("from a import b\nx = b", "from a import B, b\nx: B = b"),
        ("x = 1", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n from a import B\nx: 'B' = 1"),
        ("x = 1", "from __future__ import annotations\nx = 1"),
        ("class A:\n x: int\n y = 1", "class A:\n x: float\n y: ClassVar[int] = 1"),
        ("raise E('a') from None", "raise E(f'{x} b') from None"),
        ("print('a', file=f); warnings.warn('a')", "print(f'b{x}', file=f); warnings.warn('b')"),
        ("assert x", "assert x, 'why'"),
        ("def objection(): return 'a'", "def objection(): return 'b'"),
    ],
)
def test_annotations_and_messages_compute_nothing(one, other):
    assert computing_digest(one) == computing_digest(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x: int = 1", "x: int = 2"),
        ("def f(x: int = 1): pass", "def f(x: int = 2): pass"),
        ("from a import B\nx: B = B()", "from c import B\nx: B = B()"),
        ("x = 1", "import patches\nx = 1"),
        ("class A:\n x: int\n y: int", "class A:\n y: int\n x: int"),
        ("raise Rejected('a')", "raise UserError('a')"),
        ("if x < 1: raise E('a')", "if x < 2: raise E('a')"),
        ("einsum('ij, jk -> ik')", "einsum('ij, kj -> ik')"),
    ],
)
def test_what_stands_beside_them_does(one, other):
    assert computing_digest(one) != computing_digest(other)
