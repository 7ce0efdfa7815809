import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from graphshift.errors import UserError
from graphshift.files import read_json
from graphshift.report.build import build_report
from graphshift.study.markers import report_marker
from graphshift.study.records import HISTORY, find_record
from tests.report.reading import Page, read_csv
from tests.report.synthetic import (
    cell,
    dataset,
    study,
    tuned_cell,
    write_predictions,
    write_run,
    write_runs,
    write_scores,
)

FIXED_COLUMNS = "dataset,method,backbone,readout,seed,status,metric,val,test,best_epoch,path"
DVC_FILE = Path(__file__).parents[2] / "dvc.yaml"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "report.json"}


def test_a_method_that_one_data_set_lacks_leaves_an_empty_cell_and_no_missing_run():
    mild, strong = dataset("mild", bias=0.5), dataset("strong", bias=0.9)
    cells = [cell(mild, "erm"), cell(mild, "gsat"), cell(strong, "erm"), cell(strong, "gsat"), cell(strong, "dir")]
    whole = write_runs(study(cells, analyses=["bias"]))
    build_report(whole)
    assert report_marker(whole).exists()
    table = (whole.folder / "table.md").read_text(encoding="utf-8")
    assert re.search(r"\| DIR +\| +\| +\**\d\d\.\d\d ± ", table)
    assert "An empty cell is not part of the study." in table
    assert "missing" not in table
    assert len(read_csv(whole.folder / "runs.csv")) == 15


def test_a_column_may_lack_the_reference():
    whole = write_runs(study([cell(dataset("one"), "dir"), cell(dataset("other"), "gil")]))
    build_report(whole)
    assert [row["difference"] for row in read_csv(whole.folder / "cells.csv")] == ["", ""]


def test_a_complete_report_holds_every_result_file():
    whole = write_scores(dataset("<b>"), {"=1+1": [0.4, 0.5], "a_b%": [0.6, 0.8]})
    whole.description = "<script>text</script>"
    write_run(whole.runs[0], divergence="it blew up")
    build_report(whole)
    assert report_marker(whole).exists()

    rows = read_csv(whole.folder / "runs.csv")
    assert ",".join(rows[0]).startswith(f"{FIXED_COLUMNS},")
    assert [(row["method"], row["status"], row["test"], row["reason"]) for row in rows[:3]] == [
        ("'=1+1", "diverged", "", "it blew up"),
        ("'=1+1", "finished", "0.5", ""),
        ("a_b%", "finished", "0.6", ""),
    ]
    assert all(Path(row["path"], "train.json").exists() for row in rows)
    assert [row["n"] for row in read_csv(whole.folder / "cells.csv")] == ["1", "2"]

    summary = read_json(whole.folder / "summary.json")
    assert (summary["<b>/a_b%/test"], summary["runs/diverged"]) == (pytest.approx(0.7), 1)
    assert "<b>/=1+1/test_sd" not in summary
    assert summary.items() <= find_record(whole.folder, "report").metrics.items()

    page = Page(whole.folder / "report.html")
    assert not page.tags & {"b", "script"}
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    for expected in (whole.description, "<b> =1+1 seed 0: diverged", "70.00 ± 14.14", "0123456789ab", "c0ffee123456"):
        assert expected in page.text
    assert (whole.folder / "figures" / "scores-<b>.pdf").read_bytes().startswith(b"%PDF")

    for plot in yaml.safe_load(DVC_FILE.read_text().replace("${study}", whole.name))["plots"]:
        (declared,) = plot.values()
        ((data, y),) = declared["y"].items()
        assert {declared["x"], y} <= set(read_csv(Path(data))[0])
        assert json.loads(Path(declared["template"]).read_text())["data"] == {"values": "<DVC_METRIC_DATA>"}


def test_another_process_writes_the_same_bytes_without_torch():
    whole = write_runs(study([cell(dataset(), "gsat"), cell(dataset(), "cvg")], seeds=2, analyses=["generated"]))
    for seed, run in enumerate(whole.runs):
        write_predictions(run, np.arange(30) % 3, np.random.default_rng(seed).normal(size=(30, 3)))
    build_report(whole)
    assert {row["resampled"] for row in read_csv(whole.folder / "cells.csv")} == {"graph"}
    before = contents(whole.folder)
    Path("matplotlibrc").write_text("font.size: 30\nlines.linewidth: 9\n")
    command = [sys.executable, "-X", "importtime", "-m", "graphshift", "report", str(whole.folder)]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert contents(whole.folder) == before
    assert {"matplotlib", "torch", "scipy.stats"} & set(imports) == {"matplotlib"}


def test_a_study_with_no_runs_is_marked_and_loses_figures_that_no_manifest_explains():
    whole = study([cell(dataset(), "cvg"), tuned_cell(dataset(), "erm", [0.1])], analyses=["bias", "grid"])
    (whole.folder / "figures").mkdir(parents=True)
    for stale in (whole.folder / "figures" / "scores-gone.pdf", report_marker(whole)):
        stale.touch()
    build_report(whole)
    assert not report_marker(whole).exists()
    assert list((whole.folder / "figures").iterdir()) == []
    assert {row["status"] for row in read_csv(whole.folder / "runs.csv")} == {"missing"}
    for name in ("table.md", "table.tex", "report.html"):
        assert "Incomplete: 6 of 6 runs missing" in (whole.folder / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("earlier", [[0.4, 0.5], [0.4, None]], ids=["whole", "nearly whole"])
def test_finished_results_stay_until_newer_ones_are_whole(earlier):
    build_report(write_scores(dataset(), {"erm": earlier}))
    newer = study([cell(dataset(), "erm", lr=0.1)], seeds=2)
    kept = contents(newer.folder)
    write_run(newer.runs[0], test=0.7)

    assert build_report(newer) == newer.folder / "unfinished"
    assert kept.items() <= contents(newer.folder).items()
    assert [row["test"] for row in read_csv(newer.folder / "unfinished/runs.csv")] == ["0.7", ""]

    write_run(newer.runs[1], test=0.8)
    assert build_report(newer) == newer.folder
    assert [row["test"] for row in read_csv(newer.folder / "runs.csv")] == ["0.7", "0.8"]
    assert not (newer.folder / "unfinished").exists()


def test_a_report_in_progress_grows_in_place():
    growing = write_scores(dataset(), {"erm": [0.4, None, None]})
    build_report(growing)
    write_run(growing.runs[1])
    assert build_report(growing) == growing.folder


def test_two_versions_of_a_data_set_are_never_mixed():
    whole = write_scores(dataset(), {"erm": [0.4], "new": [0.5]})
    write_run(whole.runs[1], provenance={"data_checksum": "other"})
    with pytest.raises(UserError, match="different versions of 'motifs'"):
        build_report(whole)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("train.json", lambda text: text[:40]),
        ("evaluate.json", lambda text: text.replace('"test"', '"other"')),
        (HISTORY, lambda text: text.replace('"val"', '"other"')),
    ],
)
def test_a_damaged_record_is_refused_by_name_before_anything_is_written(name, spoil):
    whole = write_scores(dataset(), {"erm": [0.4]})
    path = whole.runs[0].folder / name
    path.write_text(spoil(path.read_text()))
    with pytest.raises(UserError, match=f"{name} is damaged"):
        build_report(whole)
    assert not whole.folder.exists()
