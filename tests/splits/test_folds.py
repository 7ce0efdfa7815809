import numpy as np
import pytest

from graphshift.settings.shared import SplitSettings
from graphshift.splits.folds import NEVER, make_folds
from graphshift.splits.options import parse_split, resolve_split
from graphshift.splits.parts import make_split
from graphshift.splits.population import Population
from graphshift.splits.rules import assign_parts
from tests.user_files import molecules, source_of, write_table


def folded(tmp_path, smiles, rule):
    rows = np.arange(len(smiles))
    source = source_of(
        write_table(tmp_path / "a.csv", smiles=smiles, y=rows / 2, lab=rows % 15, year=1950 + rows), target="y"
    )
    graphs = Population(store := source.write(tmp_path, tmp_path, tmp_path), source)
    settings = resolve_split(SplitSettings(**parse_split(f"{rule},folds=4")), source)
    split = make_split(store, settings, assign_parts(graphs, settings))
    return graphs, split, make_folds(graphs, settings, split)


@pytest.mark.parametrize("rule", ["scaffold", "group:lab", "date:year", "size", "random"])
def test_folds_keep_the_splits_groups_whole_and_leave_the_test_part_out(rule, tmp_path):
    graphs, split, folds = folded(tmp_path, molecules(63), rule)
    pool = np.concatenate([split["train"], split["val"]])
    assert (set(folds[split["test"]]), set(folds[pool])) == ({NEVER}, {0, 1, 2, 3})
    groups = {"scaffold": graphs.scaffolds, "group:lab": np.arange(63) % 15, "size": np.diff(graphs.store["node_ptr"])}
    if rule in groups:
        assert len(set(zip(groups[rule][pool], folds[pool], strict=True))) == len(set(groups[rule][pool]))
    if rule == "date:year":
        assert (np.diff(folds[np.sort(pool)]) >= 0).all()


def test_a_scaffold_larger_than_a_fold_always_trains(tmp_path):
    _, _, folds = folded(tmp_path, ["C" * length for length in range(1, 31)] + molecules(42), "scaffold")
    assert set(folds[:30]) == {NEVER}
    assert set(folds[30:]) == {NEVER, 0, 1, 2, 3}
