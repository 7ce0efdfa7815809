import csv
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from graphshift.datasets.building.partitions import codes, cut, fill
from graphshift.errors import UserError
from graphshift.splits.options import parse_split
from tests.user_files import molecules, source_of, split_lines, write_table

SMILES = molecules(100)
FIRST_LINE = 2


@pytest.fixture
def split(tmp_path):
    def rows_by_part(option, smiles=SMILES, **columns):
        columns.setdefault("y", [at % 4 == 0 for at in range(len(smiles))])
        source = source_of(write_table(tmp_path / "a.csv", smiles=smiles, **columns), target="y")
        parts = split_lines(source, option, tmp_path / "store")
        return {part: [line - FIRST_LINE for line in lines] for part, lines in parts.items()}

    return rows_by_part


def assert_disjoint(parts, key):
    for first, second in combinations(parts.values(), 2):
        assert first
        assert second
        assert not set(map(key, first)) & set(map(key, second))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=60), st.one_of(st.none(), st.integers(0, 9)))
def test_filling_divides_no_group_and_leaves_no_part_empty(keys, seed):
    groups = codes(keys)
    parts = fill(groups, 0.1, 0.1, None if seed is None else np.random.default_rng(seed))
    assert len(set(zip(keys, parts, strict=True))) == len(set(keys))
    assert len(set(parts)) == min(3, len(set(keys)))
    assert 0 in parts


@given(st.lists(st.integers(0, 20), min_size=1, max_size=60))
def test_cutting_keeps_order_and_ties_and_leaves_no_part_empty(values):
    parts = cut(np.array(values), np.arange(len(values)), (0.1, 0.1))
    pairs = sorted(set(zip(values, parts, strict=True)))
    assert len(pairs) == len(set(values))
    assert [part for _, part in pairs] == sorted(part for _, part in pairs)
    assert len(set(parts)) == min(3, len(set(values)))


def test_scaffold_seeds_give_other_test_sets_and_share_no_scaffold(split):
    splits = [split(f"scaffold,seed={seed}") for seed in range(3)]
    assert len({tuple(parts["test"]) for parts in splits}) == 3
    for parts in splits:
        assert_disjoint(parts, lambda row: MurckoScaffoldSmiles(SMILES[row]))
        assert sum(map(len, parts.values())) == 100


def test_a_row_refused_for_its_valence_moves_no_other_row(split):
    refused = [f"CN(C)(C){smiles}" if at % 7 == 0 else smiles for at, smiles in enumerate(SMILES)]
    assert split("scaffold", refused) == {
        part: [at for at in rows if at % 7] for part, rows in split("scaffold").items()
    }


@pytest.mark.parametrize("option", ["scaffold", "scaffold,seed=1", "size", "random", "date:day", "group:lab"])
def test_no_molecule_or_salt_of_it_is_on_both_sides(split, option):
    rewritten = [Chem.MolToSmiles(Chem.MolFromSmiles(each), rootedAtAtom=3) for each in SMILES[:20]]
    tosylates = [f"{each}.Cc1ccc(cc1)S(=O)(=O)O" for each in SMILES[20:40]]
    smiles = [*SMILES, *rewritten, *tosylates]
    parts = split(option, smiles, day=range(140), lab=[at // 7 for at in range(140)])
    assert_disjoint(parts, lambda row: row % 100)


def test_a_size_split_tests_on_larger_graphs(split):
    sizes = [[Chem.MolFromSmiles(SMILES[row]).GetNumAtoms() for row in rows] for rows in split("size").values()]
    assert max(sizes[0]) < min(sizes[1]) <= max(sizes[1]) < min(sizes[2])


def test_a_date_split_tests_on_later_rows_and_leaves_out_undated_ones(split):
    days = [f"{13 + at % 10}/{12 - at // 10}/2020" if at < 90 else "" for at in range(100)]
    parts = split("date:day,val_share=0.111,test_share=0.222", day=days)
    assert parts == {"train": list(range(30, 90)), "val": list(range(20, 30)), "test": list(range(20))}


def test_a_group_split_holds_out_whole_groups(split):
    parts = split("group:lab", lab=[f"{'Lab' if at % 2 else 'lab'} {at // 5}" for at in range(100)])
    assert_disjoint(parts, lambda row: row // 5)
    assert list(map(len, parts.values())) == [80, 10, 10]


def test_a_random_split_keeps_the_class_shares_and_follows_its_seed(split):
    option = "random,val_share=0.2,test_share=0.2"
    parts = split(option)
    assert [(len(rows), sum(row % 4 == 0 for row in rows)) for rows in parts.values()] == [(60, 15), (20, 5), (20, 5)]
    assert parts == split(option) != split(f"{option},seed=1")


def test_a_given_split_stays_in_step_after_a_rejected_row(split):
    marks = ["train", "Training", "ood_val", "iid_val", "ood-test", "iid_test", ""]
    parts = split("set", ["C1CC", *SMILES[:6]], set=marks)
    assert parts == {"train": [1], "val": [2], "test": [4], "id_test": [5]}
    with pytest.raises(UserError, match=r"line 3, column 'set': 'fold 2' names no part.*group:set"):
        split("set", SMILES[:2], set=["train", "fold 2"])


def test_a_given_split_without_validation_takes_it_from_train(split):
    parts = split("column:set", set=["train"] * 80 + ["test"] * 20)
    assert (len(parts["val"]), parts["test"]) == (8, list(range(80, 100)))
    assert sorted(parts["train"] + parts["val"]) == list(range(80))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Scaffold", {"by": "scaffold"}),
        ("date:made on", {"by": "date", "column": "made on"}),
        ("column:size", {"by": "column", "column": "size"}),
        ("fold: a,b", {"by": "column", "column": "fold: a,b"}),
        ("group:assay, seed=2,test_share=0.2", {"by": "group", "column": "assay", "seed": 2, "test_share": 0.2}),
        ("seed=1", {"seed": 1}),
    ],
)
def test_the_option_gives_the_settings(text, expected):
    assert parse_split(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("date", "date:COLUMN"), ("size,sed=1", "Did you mean 'seed'"), ("size,seed=x", "not a number")],
)
def test_a_bad_option_names_the_way_out(text, message):
    with pytest.raises(UserError, match=f"^--split.*{message}"):
        parse_split(text)


@pytest.mark.slow
def test_the_scaffold_split_of_hiv_is_that_of_ogb(mirror, tmp_path):
    path = mirror / "hiv" / "HIV.csv"
    with path.open() as file:
        reader = csv.DictReader(file)
        smiles = {reader.line_num: row["smiles"] for row in reader}  # noqa: B035 (the reader moves on)
    lines = np.array(list(smiles))
    ours = split_lines(source_of(path, target="HIV_active"), "scaffold", tmp_path)
    absent = Counter()
    for part, name in {"train": "train", "val": "valid", "test": "test"}.items():
        theirs = set(lines[np.loadtxt(mirror / "ogbg_molhiv" / "split" / "scaffold" / f"{name}.csv.gz", int)])
        assert set(ours[part]) <= theirs
        for line in theirs - set(ours[part]):
            absent["refused" if Chem.MolFromSmiles(smiles[line]) is None else part] += 1
    # The others have a salt, solvate or free form in an earlier part of OGB's split.
    assert absent == {"refused": 7, "val": 4, "test": 10}


def test_validating_on_the_largest_keeps_a_salt_with_its_parent(tmp_path):
    smiles = ["NCCO", "NCCO.OC(=O)CC(O)(CC(=O)O)C(=O)O.Cl.Cl.Cl.Cl.Cl", *molecules(38)]
    path = write_table(tmp_path / "a.csv", smiles=smiles, y=range(40), part=["train"] * 34 + ["val", "test"] * 3)
    parts = split_lines(source_of(path, target="y"), "part,validate_on_largest=0.2", tmp_path)
    assert parts["train"][:2] == [2, 3]
    assert parts["val"]
