from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.inputs.dates import read_dates
from graphshift.inputs.numerals import read_numbers
from graphshift.stages import data
from graphshift.study.records import SPLIT
from graphshift.tensor_files import read_tensors
from tests.projects import plan_with
from tests.user_files import molecules, source_of, write_table


def labelled(tmp_path, cells, **settings):
    source = source_of(write_table(tmp_path / "a.csv", smiles=molecules(len(cells)), y=cells), target="y", **settings)
    return source.schema(), [getattr(outcome, "y", outcome) for _, outcome in source.outcomes()]


@pytest.mark.parametrize(
    ("cells", "settings", "classes", "ys"),
    [
        (["1", "0", "1.0", ""], {}, ("0", "1"), [1, 0, 1, None]),
        (["1", "\u22121", "+1"], {}, ("-1", "1"), [1, 0, 1]),
        (
            ["active", "inactive", " Active", "active.", "N/A", "-"],
            {},
            ("inactive", "active"),
            [1, 0, 1, 1, None, None],
        ),
        (["TRUE", "FALSE", "1", "0"], {}, ("0", "1"), [1, 0, 1, 0]),
        (["toxic", "non-toxic"], {}, ("non-toxic", "toxic"), [1, 0]),
        (["+", "-"], {}, ("-", "+"), [1, 0]),
        (["BBB+", "BBB-"], {}, ("BBB-", "BBB+"), [1, 0]),
        (["yes", "no"], {"positive": False}, ("yes", "no"), [0, 1]),
        (["1", "2"], {"positive": 1}, ("2", "1"), [1, 0]),
        (["<10", ">=10"], {"positive": "<10"}, (">=10", "<10"), [1, 0]),
        (["none", "mild", "bad"], {}, ("bad", "mild", "none"), [2, 1, 0]),
        (["10", "2", "1"], {}, ("1", "2", "10"), [2, 1, 0]),
        (["10", "2", "1"], {"task": "regression"}, (), [10.0, 2.0, 1.0]),
        (["5", "120", "3000"], {}, (), [5.0, 120.0, 3000.0]),
        (["1,5", "1,250", "2", "#DIV/0!"], {}, (), [1.5, 1.25, 2.0, None]),
        (["1,234.5", "1,250", "1e-3"], {}, (), [1234.5, 1250.0, 0.001]),
        (["12.5%", "3%"], {}, (), [12.5, 3.0]),
        (["1.5", "2", ">10000"], {"censored": "keep"}, (), [1.5, 2.0, 10000.0]),
    ],
)
def test_a_target_column_gives_its_classes_or_amounts(tmp_path, cells, settings, classes, ys):
    schema, found = labelled(tmp_path, cells, **settings)
    assert (schema.classes, schema.metric) == (classes, {0: "rmse", 2: "roc_auc", 3: "accuracy"}[len(classes)])
    assert [(y, type(y)) for y in found] == [(y, type(y)) for y in ys]


def test_a_dropped_bound_is_a_rejected_row(tmp_path):
    *kept, dropped = labelled(tmp_path, ["1.5", "2", ">10000"], censored="drop")[1]
    assert (kept, str(dropped)) == ([1.5, 2.0], "its target '>10000' is a bound, not a value")


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        (["1.5", "2", ">10000"], {}, r"line 4, column 'y': '>10000'.*--censored keep.*`censored: drop`"),
        (["1.5", "2", "5 nM"], {}, "line 4, column 'y': '5 nM' is not a number"),
        (["1.5", "2", "5>3"], {}, "'5>3' is not a number"),
        (["1.5", "2", "10²"], {}, "is not a number"),
        (["1.5", "2", "inf"], {}, "'inf' is not a number"),
        (["1,234", "56"], {}, "line 2.*could be 1.234 or 1234"),
        (["1.5", "2,5"], {}, "line 3.*decimal comma"),
        (["cat", "dog"], {}, "cannot be told.*--positive"),
        (["1", "2"], {}, "cannot be told"),
        (["cat", "dog"], {"positive": "cow"}, "'cow' is neither"),
        (["a", "b", "c"], {"positive": "a"}, "needs just two"),
        (["1", "1"], {}, "only the value '1'"),
        (["", "NA"], {}, "has no value"),
        ([f"id{number}" for number in range(30)], {}, "30 different labels in 30 rows"),
    ],
)
def test_a_doubtful_target_stops_with_the_place_and_the_way_out(tmp_path, cells, settings, message):
    with pytest.raises(UserError, match=message):
        labelled(tmp_path, cells, **settings)


def test_a_footer_adds_no_class(tmp_path):
    path = write_table(tmp_path / "a.csv", smiles=["CCO", "CCN", "CCC", "Total"], y=[1, 0, 1, 2])
    assert source_of(path, target="Y").schema().classes == ("0", "1")


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_come_back_from_any_locale(cents, marks):
    values = {f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)): each / 100 for each in cents}
    assert read_numbers(values, str, decimal_comma=False) == values


def test_semicolons_settle_a_decimal_comma_and_put_a_point_in_doubt():
    assert read_numbers(["5,123", "6"], str, decimal_comma=True) == {"5,123": 5.123, "6": 6}
    assert read_numbers(["5.123", "6.456"], str, decimal_comma=True) == {"5.123": 5.123, "6.456": 6.456}
    with pytest.raises(UserError, match=r"could be 5\.123 or 5123"):
        read_numbers(["5.123", "6"], str, decimal_comma=True)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%B %d, %Y", "%Y/%m/%d 10:30"]
)
@given(days=st.lists(st.integers(730_000, 740_000), max_size=8))
def test_dates_come_back_in_any_form(form, days):
    cells = {date.fromordinal(day).strftime(form): day for day in [date(2020, 1, 31).toordinal(), *days]}
    assert read_dates(list(cells), str) == cells


def test_dates_whose_order_is_in_doubt_are_refused():
    with pytest.raises(UserError, match="day or the month"):
        read_dates(["01/02/2024", "02/01/2024"], str)
    with pytest.raises(UserError, match="'soon' is not a date"):
        read_dates(["2024-01-02", "soon"], str)


def planned(path, **settings):
    entry = {"base": "file", "path": str(path), "target": "y", **settings}
    plan = plan_with({"datasets/mine": entry, "studies/tiny/datasets": ["mine"]})
    return plan, plan.study.datasets[0]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smiles = ["C1CC", *molecules(63)]
    return write_table(tmp_path / "a.csv", smiles=smiles, y=[at / 4 for at in range(64)], lab=["A", "a ", "b", ""] * 16)


def test_a_file_is_prepared_and_split_as_a_data_set(table, capsys):
    plan, dataset = planned(table, environment="lab")
    assert (dataset.metric, dataset.split["by"], dataset.split["test_share"]) == ("rmse", "scaffold", 0.1)
    assert list(plan.watched) == [str(table)]
    data.prepare(dataset)
    data.split(dataset)
    store, (parts, _) = GraphStore(dataset.folder), read_tensors(dataset.split_folder / SPLIT)
    assert "63 usable rows, 1 rejected" in capsys.readouterr().err
    assert store["graph.line"].tolist() == list(range(3, 66))
    assert store["y"].tolist() == [at / 4 for at in range(1, 64)]
    labs = [store.schema.columns["environment"].values[code].lower() for code in store["column.environment"][:4]]
    assert labs == ["a", "b", "", "a"]
    assert {part: len(ids) for part, ids in parts.items()} == {"train": 48, "val": 6, "test": 9}


def test_the_key_follows_the_content_and_splits_share_one_store(table):
    first = planned(table)[1]
    moved = planned(table := table.rename("b.csv"), split={"by": "random"})[1]
    table.write_text(table.read_text() + "CCO,1,a\n")
    assert first.folder == moved.folder != planned(table)[1].folder
    assert first.split_folder != moved.split_folder


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"path": None}, "needs the `path:`"),
        ({"path": "gone.csv"}, "gone.csv does not exist"),
        ({"target": None}, "`target: COLUMN`"),
        ({"environment": "labs"}, "no column 'labs'. Did you mean 'lab'"),
        ({"split": {"by": "date"}}, "needs `split.column`"),
        ({"split": {"by": "group", "column": "assay"}}, "no column 'assay'"),
        ({"split": {"by": "source"}}, "no split of its own"),
        ({"split": {"test_share": 0.9}}, "nothing to train on"),
    ],
)
def test_planning_refuses_a_bad_entry_by_the_data_sets_name(table, settings, message):
    entry = {"base": "file", "path": str(table), "target": "y", **settings}
    with pytest.raises(UserError, match=rf"params.yaml: datasets.mine: .*{message}"):
        plan_with({"datasets/mine": entry, "studies/tiny/datasets": ["mine"]})


def test_a_built_in_set_keeps_its_own_split_unless_told_otherwise(table):
    assert plan_with().study.datasets[0].split["by"] == "source"
    with pytest.raises(UserError, match="needs a file of molecules"):
        plan_with({"datasets/motifs/split": {"by": "scaffold"}})
    dataset = plan_with({"datasets/motifs/split": {"by": "random", "val_share": 0.2}}).study.datasets[0]
    data.prepare(dataset)
    data.split(dataset)
    parts, _ = read_tensors(dataset.split_folder / SPLIT)
    assert len(parts["val"]) == round(0.2 * len(GraphStore(dataset.folder)))
