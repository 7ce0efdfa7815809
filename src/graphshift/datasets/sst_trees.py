"""The binary parses of the Stanford Sentiment Treebank (Socher et al., 2013), for words whose vectors are learnt."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source
from graphshift.datasets.building.thinning import thin
from graphshift.datasets.building.treebank import FILES, NEUTRAL, Tree, read_trees, treebank_upstream
from graphshift.graphs.schema import Part, Schema
from graphshift.graphs.store import Graph

NO_WORD, UNKNOWN_WORD, FIRST_WORD = range(3)


class SSTTrees(Source):
    """Binary parses of film reviews, with the words at the leaves. The label is the sentence's sentiment."""

    name = "sst-trees"
    upstream = (treebank_upstream(*FILES),)

    class Settings(Source.Settings):
        words: int = Field(8000, ge=1)  # the commonest of the training sentences; all others share one vector
        scale: float = Field(1.0, gt=0, le=1)  # the share of each part that is built

    settings: Settings

    def schema(self) -> Schema:
        vocabulary = FIRST_WORD + self.settings.words
        return Schema(classes=("negative", "positive"), metric="accuracy", parses=True, vocabulary=vocabulary)

    def fixed_split(self) -> str:
        return "its vocabulary comes from the training sentences"

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        parts = {
            part: thin([tree for tree in read_trees(downloads, part) if tree.grade != NEUTRAL], self.settings.scale)
            for part in FILES
        }
        counts = Counter(word.lower() for tree in parts["train"] for word in tree.words())
        numbers = {word: FIRST_WORD + rank for rank, (word, _) in enumerate(counts.most_common(self.settings.words))}
        table = np.arange(self.schema().vocabulary, dtype=np.int32)[:, None]  # a node has one word
        for part, trees in parts.items():
            for tree in trees:
                yield phrase_graph(tree, numbers, table, part)


def phrase_graph(tree: Tree, numbers: Mapping[str, int], table: np.ndarray, part: Part) -> Graph:
    """A node a phrase, numbered so that it stands between its two halves. Its one feature marks a leaf."""
    words: list[int] = []
    arcs: list[tuple[int, int]] = []

    def add(phrase: Tree) -> int:
        if phrase.word is not None:
            words.append(numbers.get(phrase.word.lower(), UNKNOWN_WORD))
            return len(words) - 1
        left, head = add(phrase.children[0]), len(words)
        words.append(NO_WORD)
        arcs.extend([(head, left), (head, add(phrase.children[1]))])
        return head

    add(tree)
    downward, rows = np.array(arcs, np.int64).reshape(-1, 2).T, np.array(words)
    return Graph(
        x=(rows != NO_WORD).astype(np.uint8)[:, None],
        edge_index=np.hstack([downward, downward[::-1]]),
        y=int(tree.grade > NEUTRAL),
        part=part,
        node_notes={"position": np.arange(len(rows), dtype=np.int16)},
        edge_notes={"from_head": np.repeat([True, False], len(arcs))},
        table=table,
        table_rows=rows,
    )
