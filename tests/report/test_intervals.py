"""What stored predictions add to a report."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from graphshift.errors import UserError
from graphshift.report import data_files
from graphshift.report.groups import find_groups
from graphshift.report.score_tables import column_table, headline_table
from graphshift.report.sections.scores import finding
from graphshift.scoring.metrics import METRICS
from graphshift.study.records import PREDICTIONS, SPLIT
from graphshift.tensor_files import read_tensors
from tests.molecules import write_molecules
from tests.projects import build_data, plan_with
from tests.report.reading import results_of, texts
from tests.report.synthetic import cell, dataset, study, write_predictions, write_run, write_scores


def predicted(data, wrong, graphs=50):
    """A study whose runs fail on the first so many graphs: `wrong` gives that number by method and seed."""
    whole, y = study([cell(data, method) for method in wrong]), np.arange(graphs) % 2
    for run in whole.runs:
        logits = ((2 * y - 1) * np.where(np.arange(graphs) < wrong[run.cell.method][run.seed], -1.0, 1.0))[:, None]
        write_run(run, test=METRICS[data.metric].compute(y, logits))
        write_predictions(run, y, logits)
    return whole


def rows_of(whole):
    return {row["method"]: row for row in data_files.cell_rows(results_of(whole))}


def test_a_gain_of_a_few_graphs_is_no_verdict_however_well_the_seeds_agree():
    whole = predicted(dataset(), {"erm": [25, 25, 24], "few": [22, 22, 21], "many": [5, 6, 5]})
    rows, (column,) = rows_of(whole), results_of(whole).columns
    assert [(rows[name]["verdict"], rows[name]["full_verdict"]) for name in ("few", "many")] == [
        ("better", ""),
        ("better", "better"),
    ]
    assert [row[3].verdict for row in column_table(column).entries] == ["", "", "better"]
    shown, few = texts(column_table(column))["few"], rows["few"]
    assert shown["95% CI"] == f"[{100 * few['full_test_low']:.2f}, {100 * few['full_test_high']:.2f}]"
    assert shown["p, Holm"] == f"{few['full_p_holm']:.3f}"
    assert "by resampling its 50 graphs one by one." in column_table(column).notes[0]
    summary = data_files.summary(results_of(whole))
    assert summary["motifs/few/p_holm"] < 0.05 < summary["motifs/few/full_p_holm"]

    close = predicted(dataset("close"), {"erm": [25, 25, 24], "few": [22, 22, 21]})
    assert finding(results_of(close).columns[0]).endswith("these seeds and test graphs cannot tell it from ERM.")


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_the_full_intervals_follow_from_the_columns_of_cells_csv(metric):
    erm, new = rows_of(predicted(dataset(metric=metric), {"erm": [25, 20, 24], "new": [5, 12, 7]})).values()

    def error_and_t(rows, draw_sd):
        parts = [(row["test_sd"] ** 2 / row["n"], row["n"] - 1) for row in rows] + [(draw_sd**2, new["draw_df"])]
        total = sum(variance for variance, _ in parts)
        return total**0.5, stats.t(total**2 / sum(variance**2 / freedom for variance, freedom in parts))

    error, t = error_and_t([erm, new], new["difference_draw_sd"])
    ends = new["difference"] + error * np.array(t.interval(0.95))
    assert [new["full_difference_low"], new["full_difference_high"]] == pytest.approx(ends)
    assert new["full_p"] == pytest.approx(2 * t.sf(new["difference"] / error))
    (error, t), mean = error_and_t([new], new["test_draw_sd"]), new["test"]
    ends = special.expit(special.logit(mean) + error / mean / (1 - mean) * np.array(t.interval(0.95)))
    assert [new["full_test_low"], new["full_test_high"]] == pytest.approx(ends)


def test_every_interval_stays_inside_the_metrics_range():
    rows = rows_of(predicted(dataset(), {"erm": [50, 1, 49], "wild": [0, 49, 1], "perfect": [0, 0, 0]}))
    for kind in ("", "full_"):
        assert 0 <= rows["wild"][f"{kind}test_low"] < rows["wild"][f"{kind}test_high"] <= 1
        assert -1 <= rows["wild"][f"{kind}difference_low"] < rows["wild"][f"{kind}difference_high"] == 1
        assert rows["perfect"][f"{kind}test_low"] is None
    errors = rows_of(write_scores(dataset("errors", metric="rmse"), {"erm": [1.0, 9.0]}))["erm"]
    assert (errors["test_low"], errors["test_high"]) == (0, pytest.approx(5 + 4 * stats.t.ppf(0.975, 1)))


def test_without_one_runs_predictions_its_column_covers_the_seeds_and_says_so():
    wrong = {"erm": [25, 25, 24], "few": [22, 22, 21]}
    kept, lost = (predicted(dataset(name), wrong) for name in ("kept", "lost"))
    (lost.runs[-1].folder / PREDICTIONS).unlink()
    table = headline_table(results_of(study(kept.cells + lost.cells)))
    assert [entry.verdict for entry in table.entries[1][1:3]] == ["", "better"]
    assert [note.partition(",")[0] for note in table.notes if note.startswith("Intervals")] == [
        "Intervals and tests on kept cover the seeds and the draw of the test set",
        "Intervals and tests on lost cover the seeds alone",
    ]
    assert {value for name, value in rows_of(lost)["few"].items() if "full" in name or "draw" in name} == {None}


def test_predictions_of_other_graphs_are_refused():
    whole = predicted(dataset(), {"erm": [1, 2, 3]})
    write_predictions(whole.runs[1], np.zeros(3, int), np.zeros((3, 1)))
    with pytest.raises(UserError, match=f"1/{PREDICTIONS} is damaged .its test graphs are not those of"):
        results_of(whole)


def split_file(split):
    """A data set of 120 molecules, and the numbers of its test graphs."""
    mine = {"base": "file", "path": "mine.csv", "target": "y", "split": split | {"test_share": 0.3}}
    changes = {"datasets/mine": mine, "studies/tiny/datasets": ["mine"], "studies/tiny/methods": ["forest"]}
    build_data(whole := plan_with(changes).study)
    (data,) = whole.datasets
    return data, read_tensors(data.split_folder / SPLIT)[0]["test"]


@pytest.fixture
def table():
    rows = pd.DataFrame(write_molecules(Path("mine.csv"), count=120))
    rows["batch"] = [f"B{number % 12}" for number in rows.index]
    rows.to_csv("mine.csv", index=False)
    return rows


def test_scaffolds_are_found_without_the_file(table):
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    data, ids = split_file({"by": "scaffold", "seed": 1})
    Path("mine.csv").unlink()
    found = find_groups(data, ids)
    assert (found.unit, found.shortfall) == ("scaffold", "")
    assert found.of_graphs.tolist() == pd.factorize(table.smiles[ids].map(MurckoScaffoldSmiles))[0].tolist()
    assert found.count < len(ids)
    official = data.model_copy(update={"source": "molhiv", "is_downloaded": True, "split": {"by": "source"}})
    assert find_groups(official.model_copy(update={"is_downloaded": False}), ids).unit == "graph"  # a plug-in's name
    assert find_groups(official, ids).unit == "scaffold"
    assert find_groups(official.model_copy(update={"split": {"by": "random"}}), ids).unit == "graph"
    assert "scaffolds are unknown" in find_groups(data.model_copy(update={"folder": Path("gone")}), ids).shortfall


def test_groups_are_read_from_the_file_while_it_is_the_one_that_was_split(table):
    data, ids = split_file({"by": "group", "column": "batch"})
    found = find_groups(data, ids)
    assert (found.unit, found.of_graphs.tolist()) == ("group", pd.factorize(table.batch[ids])[0].tolist())
    assert find_groups(data, ids[found.of_graphs == 0]).shortfall == "all its test graphs are of one group"

    table.sample(frac=1, random_state=0).to_csv("mine.csv", index=False)
    assert find_groups(data, ids).count == len(ids)
    Path("mine.csv").unlink()
    (note,) = column_table(results_of(predicted(data, {"erm": [1, 2, 3]})).columns[0]).notes
    assert "its 50 graphs one by one. They may be too sure" in note
    assert "its groups are unknown" in note
