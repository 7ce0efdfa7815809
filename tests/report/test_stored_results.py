import json
from pathlib import Path

import pytest

import graphshift
from graphshift.report.build import build_report
from graphshift.study.records import Record
from tests.report.reading import Page
from tests.report.synthetic import cell, dataset, study, write_run

NAMES = ["=1+1", "NA", "007", "null"]


def test_results_load_with_their_names_settings_and_split_sizes():
    data = dataset("1e3", "file", positive="1", target="-logS")
    cells = [cell(data, name, "mine") for name in NAMES[1:]]
    whole = study([cell(data, NAMES[0], "mine", lr=0.1 + 0.2, ratio=0.25, parts=["a", "b"]), *cells], seeds=1)
    sizes = {"train_graphs": 1200, "val_graphs": 30, "test_graphs": 40}
    Record(stage="split", name="1e3", params={}).finish(data.split_folder, sizes)
    for run in whole.runs[:-1]:
        write_run(run, test=1 / 3)

    runs = graphshift.load_results(str(build_report(whole)))
    assert runs["method"].tolist() == NAMES
    assert runs["test"].isna().tolist() == [False, False, False, True]
    assert runs["settings.ratio"].isna().tolist() == [False, True, True, True]
    first = runs.iloc[0]
    assert first[["dataset", "base", "data.positive", "data.target"]].tolist() == ["1e3", "mine", "1", "-logS"]
    assert first[["seed", "test", "training.lr", "oracle"]].tolist() == [0, 1 / 3, 0.1 + 0.2, False]
    assert json.loads(first["settings.parts"]) == ["a", "b"]
    assert first[list(sizes)].to_dict() == sizes
    assert list(runs.columns).index("reason") == 20  # the last of the first release's

    page = Page(whole.folder / "report.html").text
    for expected in ("1,200 train, 30 val, 40 test", 'ratio=0.25, parts=["a", "b"]', "lr=0.3", "Training: lr=0.001."):
        assert expected in page


def test_a_wrong_folder_is_answered_with_the_right_ones():
    Path("results/quick").mkdir(parents=True)
    Path("results/quick/runs.csv").touch()
    for folder in (".", "results"):
        with pytest.raises(graphshift.UserError, match="Name one of results/quick"):
            graphshift.load_results(folder)
    with pytest.raises(graphshift.UserError, match=r"runs\.csv is damaged"):
        graphshift.load_results("results/quick")
