"""Alice's Adventures in Wonderland and the sentiment treebank, as documents, characters and trees."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from graphshift.datasets.base import Upstream
from graphshift.datasets.building.treebank import FILES, Tree, read_trees

ALICE_FILE = "alice/11-0.txt"
ALICE = Upstream(
    # Project Gutenberg revises its files in place, so this is a fixed commit of GITenberg's copy.
    "https://raw.githubusercontent.com/GITenberg/Alice-s-Adventures-in-Wonderland_11"
    "/1d493f4f5487e3cd29b9bbd9d2b4d1bccccee9f8/11-0.txt",
    {ALICE_FILE: "49a0b2726606e1290ac03a63978fa1dd1bd38a8d805704d98265f393533ea094"},
)
RARE = "<rare>"
WORDS_PER_PASSAGE = 100
LEAST_WORD_COUNT = 3
SPLIT_SEED = 0


class Splits(NamedTuple):
    train: list[Any]
    val: list[Any]
    test: list[Any]
    vocabulary: list[Any]


def alice_passages(downloads: Path) -> Splits:
    """Runs of 100 words, as bags of those that have three letters or more and are no stop words."""
    words = re.findall("[a-z]+", _story(downloads))
    passages = (words[start : start + WORDS_PER_PASSAGE] for start in range(0, len(words), WORDS_PER_PASSAGE))
    return deal([[word for word in run if len(word) > 2 and word not in ENGLISH_STOP_WORDS] for run in passages])


def alice_characters(downloads: Path, train: int, held_out: int) -> Splits:
    """Random sentences in 26 letters and the space, until each part has at least its number of characters."""
    texts = (" ".join(re.findall("[a-z]+", sentence)) for sentence in re.split("[.!?]", _story(downloads)))
    waiting = _shuffled([text for text in texts if text])

    def take(characters: int) -> list[str]:
        taken: list[str] = []
        while waiting and sum(map(len, taken)) < characters:
            taken.append(waiting.pop())
        return taken

    test, val = take(held_out), take(held_out)  # first, so that they are the same for every size of training set
    return Splits(take(train), val, test, [" ", *ascii_lowercase])


def review_trees(downloads: Path, train: int, longest: int, least: int) -> Splits:
    """The treebank's bare brackets over lower-case words, in its own split, of which `train` random trees train.

    Words met fewer than `least` times in training become one symbol.
    """
    parts = [[tree for tree in read_trees(downloads, part) if len(tree.words()) <= longest] for part in FILES]
    parts[0] = _shuffled(parts[0])[:train]
    common = _common([[word.lower() for word in tree.words()] for tree in parts[0]], least)

    def bare(tree: Tree) -> Any:
        if tree.word is None:
            return [bare(child) for child in tree.children]
        return tree.word.lower() if tree.word.lower() in common else RARE

    first, val, test = ([[bare(tree)] for tree in part] for part in parts)
    return Splits(first, val, test, [RARE, *sorted(common)])


def _story(downloads: Path) -> str:
    """In lower case, without Project Gutenberg's header and licence, chapter titles or apostrophes."""
    text = (downloads / ALICE_FILE).read_text(encoding="utf-8-sig")
    text = re.sub(r"(?m)^CHAPTER .*", "", text[text.index("CHAPTER I.") : text.index("THE END")])
    return text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "")


def deal(documents: Sequence[list[Any]]) -> Splits:
    """At random, 70% train, 10% validate and 20% test. A word that training has too seldom is dropped from all."""
    documents, tenth = _shuffled(documents), len(documents) // 10
    parts = documents[3 * tenth :], documents[:tenth], documents[tenth : 3 * tenth]
    kept = _common(parts[0], LEAST_WORD_COUNT)
    train, val, test = ([[word for word in document if word in kept] for document in part] for part in parts)
    return Splits(train, val, test, sorted(kept))


def _common(texts: Sequence[Sequence[Any]], least: int) -> set[Any]:
    return {word for word, count in Counter(chain.from_iterable(texts)).items() if count >= least}


def _shuffled(items: Sequence[Any]) -> list[Any]:
    return [items[place] for place in np.random.default_rng(SPLIT_SEED).permutation(len(items))]
