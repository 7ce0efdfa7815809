import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.datasets.building.download import fetch
from graphshift.datasets.building.treebank import Tree, parse_tree, read_trees, treebank_upstream
from graphshift.errors import UserError

grades = st.integers(0, 4)
leaves = st.builds(Tree, grades, st.sampled_from(["a", "2", "2\xa01\\/2", "-LRB-", "café"]), st.just(()))
trees = st.recursive(leaves, lambda inner: st.builds(Tree, grades, st.none(), st.tuples(inner, inner)))


def written(tree):
    return f"({tree.grade} {tree.word or ' '.join(map(written, tree.children))})"


@given(trees)
def test_a_written_tree_is_read_back(tree):
    assert parse_tree(written(tree)) == tree


@pytest.mark.parametrize("line", ["", "gem", "(3 (2 A) (4 gem)", "(2 A))", "(2 A) (2 B)", "(3 (2 A))", "(x A)"])
def test_a_broken_line_is_refused(line):
    with pytest.raises(UserError, match="not a graded binary tree"):
        parse_tree(line)


def test_the_treebank_has_its_published_sizes(mirror, tmp_path):
    fetch(treebank_upstream("train", "val", "test"), tmp_path)
    parts = [read_trees(tmp_path, part) for part in ("train", "val", "test")]
    assert list(map(len, parts)) == [8544, 1101, 2210]
    assert parts[0][0].words()[:5] == ["The", "Rock", "is", "destined", "to"]
