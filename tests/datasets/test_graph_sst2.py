import json
import subprocess
import sys
import zipfile
from collections import Counter
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import networkx as nx
import numpy as np
import pytest
import torch

from graphshift.datasets import graph_sst2
from graphshift.datasets.building.download import fetch
from graphshift.datasets.building.shards import build_in_shards
from graphshift.datasets.building.text_models import DEFAULT_ENCODER, DEFAULT_PARSER, Encoder, Parser
from graphshift.datasets.graph_sst2 import GraphSST2, read_reviews, split_by_degree, tree_graph
from graphshift.errors import UserError
from graphshift.graphs.store import write_store

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "good", "bad", "film", "plot", "##s", "un", "##seen", "."]
WORDS = ["a", "good", "bad", "films", "plot", "unseen", "."]
LENGTHS = [*range(1, 9), *range(9, 29), 3, 4]


@pytest.fixture
def downloads(tmp_path):
    """Training texts of LENGTHS words; one in the dev file; and three test rows, of which the treebank has two."""
    rng = np.random.default_rng(0)
    train = "".join(f"{' '.join(rng.choice(WORDS, length))} \t{length % 2}\n" for length in LENGTHS)
    files = {
        "sst2/train.tsv": "sentence\tlabel\n" + train,
        "sst2/dev.tsv": 'sentence\tlabel\n" a bad plot \t0\n',
        "sst2/test.tsv": "index\tsentence\n0\tgood ( film )\n1\tnot in the treebank\n2\tbad café\n",
        "sst_trees/test.txt": "(1 (1 Bad) (2 Café))\n(2 (2 a) (2 film))\n"
        "(4 (3 Good) (2 (2 -LRB-) (2 (2 film) (2 -RRB-))))\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.fixture(scope="module")
def small_models(tmp_path_factory):
    """Settings that name a real spaCy parser and a real BERT, both small and untrained."""
    spacy = pytest.importorskip("spacy", reason="the text extra is not installed")
    transformers = pytest.importorskip("transformers", reason="the text extra is not installed")
    parser, encoder = tmp_path_factory.mktemp("parser"), tmp_path_factory.mktemp("encoder")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("parser").add_label("dep")
    pipeline.initialize()
    pipeline.to_disk(parser)
    (encoder / "vocab.txt").write_text("\n".join(PIECES))
    shape = {"hidden_size": 8, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(PIECES), initializer_range=0.5, **shape)
    transformers.BertModel(config).save_pretrained(encoder)
    return {"parser": str(parser), "encoder": str(encoder)}


def build(settings, downloads, folder):
    source = GraphSST2(GraphSST2.Settings(**settings))
    return write_store(folder / "store", source.schema(), source.graphs(downloads, folder / "scratch"))


def assert_is_one_tree(graph):
    arcs = graph.edge_index[:, graph.edge_notes["from_head"]].T.tolist()
    assert nx.is_arborescence(nx.DiGraph(arcs))
    assert len(arcs) == len(graph.x) - 1
    assert sorted(graph.edge_index[::-1, ~graph.edge_notes["from_head"]].T.tolist()) == sorted(arcs)


def test_test_rows_take_the_treebanks_labels_and_quotes_are_plain_text(downloads):
    reviews = read_reviews(downloads)
    assert len(reviews) == len(LENGTHS) + 3
    assert reviews[-3:] == [('" a bad plot', 0), ("good ( film )", 1), ("bad café", 0)]


def test_the_real_texts_and_labels(mirror):
    reviews = read_reviews(mirror)
    assert len(reviews) == 67_349 + 872 + 1_817
    # SST-2's test set has 912 negative and 909 positive sentences; four are worded otherwise in the treebank.
    counts = Counter(review.label for review in reviews[-1_817:])
    assert counts == {0: 910, 1: 907}


def test_long_texts_train_and_phrases_of_three_or_four_words_test():
    parts = split_by_degree(LENGTHS)
    assert {part: [LENGTHS[row] for row in rows] for part, rows in parts.items()} == {
        "train": list(range(11, 29)),
        "val": [9, 10],
        "test": [3, 4, 3, 4],
    }


def test_arcs_are_mirrored_and_keep_their_direction():
    graph = tree_graph(np.array([2, 2, 2, 1]), np.zeros((4, 1)), 1, "test")
    assert graph.edge_index[:, graph.edge_notes["from_head"]].T.tolist() == [[2, 0], [2, 1], [1, 3]]
    assert graph.node_notes["position"].tolist() == [0, 1, 2, 3]
    assert_is_one_tree(graph)


def test_both_archives_download_from_a_server(mirror, tmp_path, monkeypatch):
    monkeypatch.delenv("GRAPHSHIFT_MIRROR")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for number, (inside, folder) in enumerate((("SST-2", "sst2"), ("trees", "sst_trees"))):
        with zipfile.ZipFile(tmp_path / f"{number}.zip", "w") as archive:
            for file in (mirror / folder).iterdir():
                archive.writestr(f"{inside}/{file.name}", file.read_bytes())
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for number, upstream in enumerate(GraphSST2.upstream):
            fetch(replace(upstream, url=f"http://127.0.0.1:{server.server_port}/{number}.zip"), tmp_path / "downloads")
        server.shutdown()
    assert read_reviews(tmp_path / "downloads") == read_reviews(mirror)


def test_without_the_extra_the_source_imports_and_says_what_to_install():
    script = """
import json, sys
sys.modules.update(spacy=None, transformers=None, torch=None, en_core_web_sm=None)
from graphshift.datasets.graph_sst2 import GraphSST2
print(json.dumps(GraphSST2.missing_dependencies(GraphSST2.Settings())))
"""
    extra, parser = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert "spacy and transformers" in extra
    assert 'pip install -e ".[text]"' in extra
    assert "python -m spacy download en_core_web_sm" in parser


def test_shards_are_built_again_only_if_damaged_or_made_for_something_else(tmp_path):
    def built_by(items, recipe):
        seen = []

        def count_up(batch):
            seen.extend(batch)
            return [{"numbers.up": np.arange(item)} for item in batch]

        results = list(build_in_shards(items, count_up, folder=tmp_path, size=2, recipe=recipe))
        np.testing.assert_equal(results, [{"numbers.up": np.arange(item)} for item in items])
        return seen

    assert built_by([1, 2, 3, 4, 5], "first") == [1, 2, 3, 4, 5]
    assert built_by([1, 2, 3, 4, 5], "first") == []
    shard = sorted(tmp_path.iterdir())[1]
    shard.write_bytes(shard.read_bytes()[:-1] + b"!")
    assert built_by([1, 2, 3, 4, 5], "first") == [3, 4]
    assert built_by([1, 2, 3, 4, 6], "first") == [6]
    assert built_by([1, 2, 3, 4, 6], "second") == [1, 2, 3, 4, 6]


def test_a_word_gets_the_mean_of_its_pieces_whatever_shares_its_batch(small_models):
    from transformers import BertModel

    pieces = ["[CLS]", "un", "##seen", "good", "film", "##s", "[SEP]"]
    plain = BertModel.from_pretrained(small_models["encoder"]).eval()
    states = plain(torch.tensor([[PIECES.index(piece) for piece in pieces]])).last_hidden_state[0].detach().numpy()
    expected = [states[1:3].mean(axis=0), states[3], np.zeros(8), states[4:6].mean(axis=0)]

    texts = [WORDS * 2, ["unseen", "good", "\N{ZERO WIDTH SPACE}", "films"], ["bad"]]
    features = Encoder(small_models["encoder"]).embed(texts)
    assert [(x.shape, x.dtype) for x in features] == [((len(words), 8), np.float16) for words in texts]
    np.testing.assert_allclose(features[1], expected, atol=2e-3)


def test_each_chosen_text_becomes_one_tree_with_its_label(small_models, downloads):
    store = build(small_models, downloads, downloads)
    graphs = [store.graph(number) for number in range(len(store))]
    assert [(graph.part, len(graph.x), graph.y) for graph in graphs] == [
        *(("train", length, length % 2) for length in range(11, 29)),
        *(("val", length, length % 2) for length in (9, 10)),
        *(("test", length, label) for length, label in ((3, 1), (4, 0), (3, 1), (4, 0), (4, 0), (4, 1))),
    ]
    for graph in graphs:
        assert_is_one_tree(graph)

    half = build({**small_models, "scale": 0.5}, downloads, downloads / "half")
    assert [len(half.ids_in(part)) for part in ("train", "val", "test")] == [9, 1, 3]


def test_an_interrupted_build_resumes_to_the_same_store(small_models, downloads, monkeypatch):
    monkeypatch.setattr(graph_sst2, "TEXTS_PER_SHARD", 10)
    whole = build(small_models, downloads, downloads / "whole")
    parsed, heads = [], Parser.heads

    def parse_but_fail_once(parser, texts):
        parsed.append(len(texts))
        if len(parsed) == 2:
            raise KeyboardInterrupt
        return heads(parser, texts)

    monkeypatch.setattr(Parser, "heads", parse_but_fail_once)
    with pytest.raises(KeyboardInterrupt):
        build(small_models, downloads, downloads / "resumed")
    assert build(small_models, downloads, downloads / "resumed").checksum == whole.checksum
    assert parsed == [10, 10, 10, 6]  # of three shards, only the interrupted one was begun twice


@pytest.mark.parametrize("setting", ["parser", "encoder"])
def test_a_folder_without_a_model_is_named_with_its_setting(small_models, downloads, setting):
    (empty := downloads / "empty").mkdir()
    with pytest.raises(UserError, match=rf"(?s)Cannot load the {setting} '{empty}'.*`{setting}` in params.yaml"):
        build({**small_models, setting: str(empty)}, downloads, downloads)


def test_a_parser_that_is_absent_or_cannot_parse_is_refused(small_models, downloads):
    import spacy

    with pytest.raises(UserError, match="python -m spacy download no_such_parser"):
        build({**small_models, "parser": "no_such_parser"}, downloads, downloads)
    spacy.blank("en").to_disk(downloads / "blank")
    with pytest.raises(UserError, match="made 11 trees"):
        build({**small_models, "parser": str(downloads / "blank")}, downloads, downloads)


@pytest.fixture
def real_parser():
    if problems := GraphSST2.missing_dependencies(GraphSST2.Settings()):
        pytest.skip(" ".join(problems))
    return Parser(DEFAULT_PARSER)


@pytest.mark.slow
def test_the_real_parser_finds_the_grammar_and_joins_sentences(real_parser):
    one, two = real_parser.heads(["the film has a good plot", "i loved it . the plot is good ."])
    assert one.tolist() == [1, 2, 2, 5, 5, 2]
    assert_is_one_tree(tree_graph(two, np.zeros((9, 1)), 1, "train"))


@pytest.mark.slow
def test_the_real_split_sizes(real_parser, mirror):
    parts = split_by_degree([len(real_parser.words(review.text)) for review in read_reviews(mirror)])
    assert {part: len(rows) for part, rows in parts.items()} == {"train": 28_343, "val": 3_149, "test": 12_290}


@pytest.mark.slow
def test_the_documented_leak_of_the_test_phrases(real_parser, mirror):
    words = [real_parser.words(review.text) for review in read_reviews(mirror)]
    parts, texts = split_by_degree(list(map(len, words))), [f" {' '.join(each)} " for each in words]
    training = "\n".join(texts[row] for row in parts["train"])
    leaked = {part: sum(texts[row] in training for row in parts[part]) for part in ("val", "test")}
    assert (round(leaked["val"] / len(parts["val"]), 3), leaked["test"]) == (0.771, 11_210)


@pytest.mark.slow
def test_real_features_equal_berts_own_states(real_parser, mirror, tmp_path):
    from huggingface_hub import try_to_load_from_cache
    from transformers import AutoModel, AutoTokenizer

    if not isinstance(weights := try_to_load_from_cache(DEFAULT_ENCODER, "model.safetensors"), str):
        pytest.skip(f"{DEFAULT_ENCODER} is not downloaded")
    folder = str(Path(weights).parent)
    store = build({"encoder": folder, "scale": 0.0005}, mirror, tmp_path)
    graph = store.graph(store.ids_in("val")[0])

    # The first text of 9 or more words. Each word is one piece, but "communicates" is two.
    text = "that loves its characters and communicates something rather beautiful about human nature"
    with torch.inference_mode():
        states = AutoModel.from_pretrained(folder)(**AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt"))
    pieces = states.last_hidden_state[0, 1:-1]
    expected = torch.cat([pieces[:5], pieces[5:7].mean(dim=0, keepdim=True), pieces[7:]])
    np.testing.assert_allclose(graph.x, expected, rtol=1e-3, atol=1e-3)
    assert_is_one_tree(graph)
