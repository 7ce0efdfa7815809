import numpy as np

from graphshift.datasets.building.treebank import FILES
from graphshift.datasets.sst_trees import FIRST_WORD, NO_WORD, UNKNOWN_WORD, SSTTrees
from graphshift.graphs.arcs import Arcs, require_trees
from tests.toys import store_of

TRAIN = "(4 (2 A) (4 (3 rare) (4 gem)))\n(2 (2 plain) (2 plain))\n(0 (2 a) (0 dud))\n(1 dud)\n"


def build(downloads, **settings):
    source = SSTTrees(SSTTrees.Settings(**settings))
    return store_of(source.graphs(downloads, downloads), source.schema())


def treebank(folder, held_out):
    (folder / "sst_trees").mkdir(exist_ok=True)
    for part, file in FILES.items():
        (folder / file).write_text(TRAIN if part == "train" else held_out)
    return folder


def test_a_phrase_stands_between_its_halves_and_neutral_sentences_go(tmp_path):
    store = build(treebank(tmp_path, "(3 gem)"), words=3)
    assert store["y"].tolist() == [1, 0, 0, 1, 1]
    a, _dud, rare = range(FIRST_WORD, FIRST_WORD + 3)
    assert store["table"][store.graph(0).table_rows, 0].tolist() == [a, NO_WORD, rare, NO_WORD, UNKNOWN_WORD]
    arcs = Arcs.of(store, np.array([0]))
    head_rank_child = np.column_stack([arcs.receivers, arcs.sibling_rank, arcs.senders])[~arcs.from_head]
    assert head_rank_child.tolist() == [[1, 0, 0], [1, 1, 3], [3, 0, 2], [3, 1, 4]]


def test_held_out_sentences_shape_no_word_number(tmp_path):
    one, other = (
        build(treebank(tmp_path, text)) for text in ("(3 gem)", "(3 (3 (2 new) (2 new)) (3 (2 gem) (2 gem)))")
    )
    rows = one["node_ptr"][3]
    assert one.schema == other.schema
    assert one["table_rows"][:rows].tolist() == other["table_rows"][:rows].tolist()
    assert other.graph(4).table_rows[0] == UNKNOWN_WORD


def test_the_treebank_gives_the_usual_binary_task(mirror):
    store = build(mirror, scale=0.1)
    assert [len(store.ids_in(part)) for part in FILES] == [692, 87, 182]
    require_trees(store, most_children=2)
