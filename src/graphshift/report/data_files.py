"""The results that programs read. Scores here are as recorded, not in percent."""

from typing import Any

from graphshift.report.histories import Curves
from graphshift.report.notes import caveats_of
from graphshift.report.results import Column, Results

Row = dict[str, Any]

FURTHER_RUN_METRICS = ("id_test", "motif_auc", "generated_edges", "epochs", "train_seconds", "parameters")
SUMMARISED = ("n", "test", "test_sd", "val", "id_test", "motif_auc", "difference", "p_holm")
CURVE_FIELDS = ["dataset", "method", "epoch", "val"]
SEED_FIELDS = ["dataset", "method", "seed", "test"]


def run_rows(results: Results) -> list[Row]:
    return [
        {
            "dataset": run.cell.dataset.name,
            "method": run.cell.method,
            "backbone": run.cell.model.get("backbone"),
            "readout": run.cell.model.get("readout"),
            "seed": run.seed,
            "status": run.status,
            "metric": run.cell.dataset.metric,
            **{name: run.metrics.get(name) for name in ("val", "test", "best_epoch")},
            "path": run.folder.as_posix() if run.folder else None,
            **{name: run.metrics.get(name) for name in FURTHER_RUN_METRICS},
            "device": run.provenance.get("device"),
            "gpu_unusable": run.gpu_unusable,
            "oracle": run.cell.uses_oracle,
            "reason": run.reason,
        }
        for run in results.outcomes
    ]


def cell_rows(results: Results) -> list[Row]:
    return [_cell_row(column, method) for column in results.columns for method in column.cells]


def _cell_row(column: Column, method: str) -> Row:
    cell, test, difference = column.cells[method], column.tests.get(method), column.differences.get(method)
    row: Row = {"dataset": column.name, "method": method, "metric": column.dataset.metric, "n": len(cell.finished)}
    for name in ("test", "val", "id_test", "motif_auc"):
        estimate = cell.estimate(name)
        row[name], row[f"{name}_sd"] = (estimate.mean, estimate.sd) if estimate else (None, None)
    row["test_low"], row["test_high"] = (test.interval if test else None) or (None, None)
    row |= {"reference": column.reference, "difference": difference.value if difference else None}
    row["difference_low"], row["difference_high"] = (difference.interval if difference else None) or (None, None)
    row["p"], row["p_holm"] = (difference.p, difference.p_holm) if difference else (None, None)
    row["verdict"] = column.verdict(method)
    row |= {"bold": method in column.leaders, "rank": column.ranks.get(method), "oracle": cell.cell.uses_oracle}
    return row | {"caveat": " ".join(caveat.short for caveat in caveats_of([column.dataset]))}


def summary(results: Results) -> dict[str, float]:
    """Flat and numeric, so that `dvc metrics diff` can subtract every entry. No time is in it: times always differ."""
    entries: dict[str, float] = {f"runs/{kind}": results.count(kind) for kind in ("finished", "diverged", "failed")}
    entries["runs/missing"] = results.count("missing", "failed")  # so that 0 means a whole study
    for row in cell_rows(results):
        entries |= {f"{row['dataset']}/{row['method']}/{key}": row[key] for key in SUMMARISED if row[key] is not None}
    return entries | {f"mean_rank/{method}": rank for method, rank in results.mean_ranks.items()}


def seed_rows(results: Results) -> list[Row]:
    return [row for row in run_rows(results) if row["status"] == "finished"]


def curve_rows(curves: Curves) -> list[Row]:
    return [
        {"dataset": dataset, "method": method, "epoch": epoch, "val": round(score, 5)}
        for dataset, by_method in curves.items()
        for method, curve in by_method.items()
        for epoch, score in zip(curve.epochs.tolist(), curve.mean.tolist(), strict=True)
    ]
