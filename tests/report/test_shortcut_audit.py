import numpy as np

from graphshift.graphs.schema import Schema
from graphshift.graphs.store import Graph, write_store
from graphshift.report.build import build_report
from graphshift.report.sections.shortcuts import shortcuts_section
from graphshift.study.records import SPLIT
from graphshift.tensor_files import write_tensors
from tests.report.reading import Page, read_csv, results_of, texts
from tests.report.synthetic import dataset, write_scores

PARTS = {"train": np.arange(40), "val": np.arange(40, 80), "test": np.arange(80, 120)}


def sizes_that_flip():
    """Graphs without edges. The positive ones are the larger in training and validation, and the smaller in test."""
    data = dataset("sizes", "file")
    sizes = [3 + 2 * (row % 2 == (row < 80)) for row in range(120)]
    graphs = [Graph(np.ones((n, 1), np.float32), np.zeros((2, 0), int), row % 2) for row, n in enumerate(sizes)]
    data.split_folder.mkdir(parents=True)
    write_store(data.folder, Schema(classes=("no", "yes"), metric="accuracy"), graphs)
    write_tensors(data.split_folder / SPLIT, PARTS)
    return data


def test_a_cue_that_flips_and_beats_a_method_is_named_under_every_table():
    whole = write_scores(sizes_that_flip(), {"erm": [0.6, 0.7], "cvg": [1.0, 1.0]})
    rows = texts(shortcuts_section(results_of(whole)).tables[0])
    assert len(rows) == 2  # the mean degree is 0 throughout, and so no cue
    assert list(rows["Size, as trained"].values())[1:] == ["100.00", "100.00", "0.00"]
    assert list(rows["Size, reversed"].values())[1:] == ["0.00", "0.00", "100.00"]

    build_report(whole)
    warning = (
        "Size alone, reversed, scores 100.00 on test and beats ERM. The link between size and the label flips in test."
    )
    assert warning in Page(whole.folder / "report.html").text
    assert warning in (whole.folder / "table.md").read_text()
    first, *others = read_csv(whole.folder / "shortcuts.csv")
    assert (first["cue"], first["train"], first["id_val"], first["test"], len(others)) == ("size", "1.0", "", "0.0", 1)


def test_a_report_without_the_store_has_no_audit():
    assert shortcuts_section(results_of(write_scores(dataset(), {"erm": [0.6, 0.7]}))) is None
