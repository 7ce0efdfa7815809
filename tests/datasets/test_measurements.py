"""Targets as databases export them: with relations, units, stand-ins and repeats."""

import json

import numpy as np
import pytest

from graphshift.errors import UserError
from graphshift.modelling.audit import audit
from graphshift.modelling.audit_text import describe
from graphshift.splits.population import Population
from tests.datasets.test_file import labelled
from tests.modelling.test_audit import inspect
from tests.user_files import as_text, molecules, source_of, split_lines, write_table

HEADER = ["Smiles", "Standard Type", "Standard Relation", "Standard Value", "Standard Units", "pChEMBL Value"]


def export(tmp_path, measurements, **settings):
    rows = [[each, "IC50", *cells, "6.5"] for each, cells in zip(molecules(9), measurements, strict=False)]
    (path := tmp_path / "chembl.csv").write_text(as_text([HEADER, *rows], ";"), encoding="utf-8")
    return source_of(path, target="Standard Value", **settings)


def amounts(source):
    return [getattr(outcome, "y", str(outcome)) for _, outcome in source.outcomes()]


def test_a_relation_column_marks_bounds(tmp_path):
    rows = [("'='", "10.0", "nM"), ("'>'", "10000.0", "nM"), ("", "100.0", "nM")]
    with pytest.raises(UserError, match=r"line 3.*'> 10000.0' is a bound.*'Standard Relation'.*--censored drop"):
        export(tmp_path, rows).schema()
    assert amounts(export(tmp_path, rows, censored="keep")) == [10, 10000, 100]
    dropped = "its target '> 10000.0' is a bound, not a value"
    assert amounts(export(tmp_path, rows, censored="drop", transform="pic50")) == [8, dropped, 7]


def test_mixed_units_stop_until_one_is_chosen(tmp_path):
    rows = [("=", "50.5", "nM"), ("=", "2.0", "µM"), ("=", "3.0", "ug.mL-1"), ("=", "7.0", "nM")]
    with pytest.raises(UserError, match=r"line 3.*the units differ.*--unit nM"):
        export(tmp_path, rows).schema()
    first, second, third, _ = amounts(export(tmp_path, rows, unit="nM"))
    assert ([first, second], third) == (pytest.approx([50.5, 2000]), "its unit 'ug.mL-1' cannot be converted to nM")


def test_a_target_over_many_decades_gets_a_remark(tmp_path):
    rows = [("=", value, "nM") for value in ("0.5", "3.0", "20.0", "90000.0", "7.0")]
    assert "--transform pic50" in describe(audit(export(tmp_path, rows)))
    assert "--transform" not in describe(audit(export(tmp_path, rows, transform="log10")))


@pytest.mark.parametrize(("cells", "odd"), [(["0", "1", "-100", "1"], "-100"), (["1.5", "2.5", "-999", "3"], "-999")])
def test_a_stand_in_for_a_missing_value_stops_until_it_is_named(tmp_path, cells, odd):
    with pytest.raises(UserError, match=f"line 4.*--missing {odd}"):
        labelled(tmp_path, cells)
    assert labelled(tmp_path, cells, missing=int(odd))[1] == [*map(float, cells[:2]), None, float(cells[3])]


@pytest.mark.parametrize(
    "cells", [["positive", "0", "negative"], ["+", "0", "-"], ["2E1", "3A4", "20"], ["1.1", "1.10", "2.1"]]
)
def test_labels_stay_apart_and_stay_text(tmp_path, cells):
    schema, codes = labelled(tmp_path, cells, task="classification")
    assert [schema.classes[code] for code in codes] == cells


@pytest.fixture
def repeated(tmp_path):
    smiles = ["CCO", "OCC", "c1ccccc1", "C(C)O", "C1=CC=CC=C1", *molecules(15)]
    days = [2020, 1990, *range(2000, 2018)]
    marks = ["train", "test", *["train", "val", "test"] * 6]
    return write_table(tmp_path / "a.csv", smiles=smiles, y=[1, 9, 4, 2, 5.0, *range(15)], day=days, mark=marks)


def test_repeats_take_their_median_and_their_spread_is_the_noise_floor(repeated, tmp_path):
    found = json.loads(inspect(repeated, "--target", "y", "--json"))
    squares = 3 * np.var([1, 9, 2]) + 2 * np.var([4, 5])
    assert (found["usable"], found["merged"], found["noise_floor"]) == (
        20,
        3,
        {"y": pytest.approx((squares / 3) ** 0.5)},
    )
    source = source_of(repeated, target="y", repeats="merge")
    store = source.write(tmp_path, tmp_path, tmp_path)
    assert store["y"].tolist() == [2, 4.5, *range(15)]
    repeated.unlink()  # the store holds all that a split by scaffold needs
    graphs = Population(store, source_of(repeated, target="y"))
    assert (graphs.lines[:3], graphs.structures[0].smiles) == ([2, 4, 7], "CCO")


def test_merged_rows_take_their_earliest_date_and_need_one_part(repeated, tmp_path):
    source = source_of(repeated, target="y", repeats="merge")
    assert 2 in split_lines(source, "date:day", tmp_path)["train"]
    with pytest.raises(UserError, match=r"lines 2 and 3 are one molecule in two parts.*--repeats keep"):
        split_lines(source, "mark", tmp_path)
    assert json.loads(inspect(repeated, "--target", "y", "--split", "mark", "--json"))["merged"] == 0


def test_several_end_points_keep_their_gaps_and_their_own_labels(tmp_path):
    path = write_table(
        tmp_path / "a.csv", smiles=molecules(4), a=[1, "", 0, ""], b=["no", "yes", "", ""], c=[0.5, 1, 2, 3]
    )
    source = source_of(path, target=["a", "b"])
    assert [graph and graph.y.tolist() for _, graph in source.outcomes()] == [[1, 0], [-1, 1], [0, -1], None]
    assert source.schema().endpoint_classes == (("0", "1"), ("no", "yes"))
    with pytest.raises(UserError, match="of one kind, but 'c' would be amounts and 'a' classes"):
        source_of(path, target=["a", "c"]).schema()
    with pytest.raises(UserError, match="named twice"):
        source_of(path, target=["a", "A"]).schema()


def test_a_feature_column_is_standardised_and_a_row_without_it_is_counted(tmp_path):
    path = write_table(tmp_path / "a.csv", smiles=molecules(3), y=[0.5, 1, 2], T=[280, "", 300])
    first, second, third = (outcome for _, outcome in source_of(path, target="y", features="t").outcomes())
    assert [first.notes["attributes"].item(), third.notes["attributes"].item()] == pytest.approx([-1, 1])
    assert str(second) == "its feature 'T' is missing or not a number"
    with pytest.raises(UserError, match="is the target"):
        source_of(path, target="y", features="y").schema()
