"""The Stanford Sentiment Treebank (Socher et al., 2013): binary parses of film reviews, with every phrase graded."""

import re
from pathlib import Path
from typing import NamedTuple

from graphshift.datasets.base import Upstream
from graphshift.errors import UserError
from graphshift.graphs.schema import Part

FILES: dict[Part, str] = {"train": "sst_trees/train.txt", "val": "sst_trees/dev.txt", "test": "sst_trees/test.txt"}
CHECKSUMS: dict[Part, str] = {
    "train": "e2f3f41b0b1e6d4dddc0effe3bfc2d27ed8928079aa9a03d652311614fc5feb7",
    "val": "0e9336aed6e4730e19f58d00a77b3f0297efdb755f7b5e598c98a05e3f97ea40",
    "test": "6e54806dee95cf80cd918e7dfb3f6770f6df24bf826f289a4d1f709e1c8f6761",
}
NEUTRAL = 2
BRACKETS = ("-LRB-", "-RRB-")  # the treebank's names for the words ( and )


class Tree(NamedTuple):
    """A phrase: one word, or two shorter phrases."""

    grade: int  # from 0, very negative, to 4
    word: str | None = None
    children: tuple["Tree", ...] = ()

    def words(self) -> list[str]:
        return [self.word] if self.word is not None else [word for child in self.children for word in child.words()]


def treebank_upstream(*parts: Part) -> Upstream:
    files = {FILES[part]: CHECKSUMS[part] for part in parts}
    return Upstream("https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip", files, zip_folder="trees")


def read_trees(downloads: Path, part: Part) -> list[Tree]:
    return [parse_tree(line) for line in (downloads / FILES[part]).read_text(encoding="utf-8").rstrip().split("\n")]


def parse_tree(line: str) -> Tree:
    """From a line such as `(3 (2 A) (4 gem))`. A word may hold a no-break space, as `2\\xa01/2` does."""
    grades: list[int] = []
    children: list[list[Tree]] = [[]]
    for leaf_grade, word, grade, closing in re.findall(r"\((\d) ([^()]+)\)|\((\d) |(\))|\S", line):
        if word:
            children[-1].append(Tree(int(leaf_grade), word))
        elif grade:
            grades.append(int(grade))
            children.append([])
        elif closing and grades and len(children[-1]) == 2:
            pair = tuple(children.pop())
            children[-1].append(Tree(grades.pop(), children=pair))
        else:
            break
    else:
        if not grades and len(children[0]) == 1:
            return children[0][0]
    raise UserError(f"{line!r:.80} is not a graded binary tree. One reads like `(3 (2 A) (4 gem))`.")
