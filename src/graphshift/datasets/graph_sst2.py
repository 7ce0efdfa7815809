"""Graph-SST2 (Socher et al., 2013; Yuan et al., 2022), split by degree as in DIR (Wu et al., 2022).

This is a rebuild from the texts with another parser, so its graphs are not the published ones.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source, Upstream
from graphshift.datasets.building.shards import build_in_shards
from graphshift.datasets.building.text_models import (
    DEFAULT_ENCODER,
    DEFAULT_PARSER,
    Encoder,
    Parser,
    missing_text_packages,
)
from graphshift.datasets.building.thinning import thin
from graphshift.datasets.building.treebank import BRACKETS, NEUTRAL, Tree, read_trees, treebank_upstream
from graphshift.errors import UserError
from graphshift.graphs.schema import Part, Schema
from graphshift.graphs.store import Graph
from graphshift.tensor_files import Arrays

MIN_TRAIN_DEGREE = 1.76785714  # directed edges over nodes; a tree reaches it with 9 nodes
MAX_TEST_DEGREE = 1.57142857  # and passes this one with 5
MIN_EDGES = 3  # directed
VALIDATION_SHARE = 0.1
TEXTS_PER_SHARD = 1000


class Review(NamedTuple):
    """A sentence or phrase of a film review."""

    text: str
    label: int


class GraphSST2(Source):
    """Dependency trees of film reviews with BERT features: long texts train, and phrases of 3 or 4 words test."""

    name = "graph-sst2"
    upstream = (
        Upstream(
            "https://dl.fbaipublicfiles.com/glue/data/SST-2.zip",
            {
                "sst2/train.tsv": "48eac26399f8456935f81dd9e3a745c1430adb6c62e233ccfe22db4a0d15d1d1",
                "sst2/dev.tsv": "54a9c12c77e402fc14d6a66a506f24d999f596b0176eb777c972cccc2f9cc4b0",
                "sst2/test.tsv": "69a938605609b3e6663b4487918fe1565eb293734e6e520d0366d1d412fd2a13",
            },
            zip_folder="SST-2",
        ),
        treebank_upstream("test"),
    )

    class Settings(Source.Settings):
        parser: str = Field(DEFAULT_PARSER, min_length=1)  # a spaCy pipeline's name or folder
        # A Hugging Face model's name or folder, with safetensors weights. It runs on CUDA if present.
        encoder: str = Field(DEFAULT_ENCODER, min_length=1)
        scale: float = Field(1.0, gt=0, le=1)  # the share of each part that is built

    settings: Settings

    def schema(self) -> Schema:
        return Schema(classes=("negative", "positive"), metric="accuracy", parses=True)

    @staticmethod
    def missing_dependencies(settings: Settings) -> list[str]:
        return missing_text_packages(settings.parser)

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        if problems := self.missing_dependencies(self.settings):
            raise UserError("\n".join(problems))
        parser = Parser(self.settings.parser)
        load_encoder = cache(Encoder)  # a build that has all its shards never needs it

        def parse_and_embed(texts: Sequence[str]) -> list[Arrays]:
            trees = parser.heads(texts)
            features = load_encoder(self.settings.encoder).embed([parser.words(text) for text in texts])
            return [{"heads": heads, "x": x} for heads, x in zip(trees, features, strict=True)]

        reviews = read_reviews(downloads)
        parts = split_by_degree([len(parser.words(review.text)) for review in reviews])
        chosen = [(part, reviews[row]) for part, rows in parts.items() for row in thin(rows, self.settings.scale)]
        built = build_in_shards(
            [review.text for _, review in chosen],
            parse_and_embed,
            folder=scratch,
            size=TEXTS_PER_SHARD,
            recipe=self.settings.model_dump_json(),
        )
        for (part, review), arrays in zip(chosen, built, strict=True):
            yield tree_graph(arrays["heads"], arrays["x"], review.label, part)


def read_reviews(downloads: Path) -> list[Review]:
    """GLUE's three files in turn. Its test rows take their labels from the treebank; the few not found are dropped."""

    def rows(file: str) -> list[dict[str, str]]:
        with (downloads / "sst2" / f"{file}.tsv").open(encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))

    reviews = [Review(row["sentence"].strip(), int(row["label"])) for row in rows("train") + rows("dev")]
    labels = root_labels(read_trees(downloads, "test"))
    unlabelled = (row["sentence"].strip() for row in rows("test"))
    return reviews + [Review(text, labels[key]) for text in unlabelled if (key := _letters_and_digits(text)) in labels]


def root_labels(trees: Sequence[Tree]) -> dict[str, int]:
    """Whether each sentence that is not neutral is positive, by its letters and digits."""
    return {
        _letters_and_digits("".join(word for word in tree.words() if word not in BRACKETS)): int(tree.grade > NEUTRAL)
        for tree in trees
        if tree.grade != NEUTRAL
    }


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def split_by_degree(word_counts: Sequence[int]) -> dict[Part, list[int]]:
    """The rows of each part. A tree of n words has 2(n - 1) directed edges, so the split needs no parse."""
    nodes = np.array(word_counts)
    edges = 2 * (nodes - 1)
    pool = np.flatnonzero((edges >= MIN_EDGES) & (edges >= MIN_TRAIN_DEGREE * nodes)).tolist()
    test = np.flatnonzero((edges >= MIN_EDGES) & (edges <= MAX_TEST_DEGREE * nodes)).tolist()
    held_out = int(VALIDATION_SHARE * len(pool))
    return {"train": pool[held_out:], "val": pool[:held_out], "test": test}


def tree_graph(heads: np.ndarray, x: np.ndarray, label: int, part: Part) -> Graph:
    """Each arc in both directions. `heads` is [words] and `x` [words, width]."""
    position = np.arange(len(heads), dtype=np.int16)
    arcs = np.stack([heads, position])[:, heads != position]
    return Graph(
        x=x,
        edge_index=np.hstack([arcs, arcs[::-1]]),
        y=label,
        part=part,
        node_notes={"position": position},
        edge_notes={"from_head": np.repeat([True, False], arcs.shape[1])},
    )
