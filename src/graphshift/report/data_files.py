"""The results that programs read. Scores here are as recorded, not in percent."""

from typing import Any

from graphshift.report.histories import Curves
from graphshift.report.notes import caveats_of
from graphshift.report.outcomes import Outcome
from graphshift.report.results import Column, Results
from graphshift.report.run_settings import GROUPS, settings_of, split_sizes
from graphshift.report.units import listed_settings, setting
from graphshift.scoring.statistics import Difference, Interval

Row = dict[str, Any]

FURTHER_RUN_METRICS = ("id_test", "motif_auc", "generated_edges", "epochs", "train_seconds", "parameters")
SUMMARISED = ("n", "test", "test_sd", "val", "id_test", "motif_auc", "difference", "p_holm", "full_p_holm")
CURVE_FIELDS = ["dataset", "method", "epoch", "val"]
ENVIRONMENT_FIELDS = ["dataset", "method", "seed", "column", "environment", "graphs", "test"]
ID_CHOICE_METRICS = ("id_val", "id_best_epoch", "test_at_id_best", "id_test_at_id_best")
SEED_FIELDS = ["dataset", "method", "seed", "test"]


def run_rows(results: Results) -> list[Row]:
    """Every row has every column: a setting that its method lacks is empty."""
    sizes = {column.name: split_sizes(column.dataset) for column in results.columns}
    named = {name for cell in results.study.cells for name in settings_of(cell)}
    absent = dict.fromkeys(sorted(named, key=lambda name: (GROUPS.index(name.partition(".")[0]), name)))
    worst = {
        (column.name, *run): column.environments[0].worst(*run)
        for column in results.columns
        if column.environments
        for run in column.environments[0].scores
    }
    return [
        _run_row(run)
        | {name: run.metrics.get(name) for name in ID_CHOICE_METRICS}
        | {"worst_environment": worst.get((run.cell.dataset.name, run.cell.method, run.seed))}
        | {f"{part}_graphs": size for part, size in sizes[run.cell.dataset.name].items()}
        | absent
        | {name: _flat(value) for name, value in settings_of(run.cell).items()}
        for run in results.outcomes
    ]


def _run_row(run: Outcome) -> Row:
    return {
        "dataset": run.cell.dataset.name,
        "method": run.cell.method,
        "backbone": run.cell.network.get("backbone"),
        "readout": run.cell.network.get("readout"),
        "seed": run.seed,
        "status": run.status,
        "metric": run.cell.dataset.metric,
        **{name: run.metrics.get(name) for name in ("val", "test", "best_epoch")},
        "path": run.folder.as_posix() if run.folder else None,
        **{name: run.metrics.get(name) for name in FURTHER_RUN_METRICS},
        "device": run.provenance.get("device"),
        "gpu_unusable": run.gpu_unusable,
        "oracle": run.cell.is_oracle,
        "reason": run.reason,
        "base": run.cell.base,
    }


def _flat(value: Any) -> Any:
    return setting(value) if isinstance(value, list | tuple | dict) else value


def cell_rows(results: Results) -> list[Row]:
    return [
        _over_seeds(column, method) | _marks(column, method) | _over_seeds_and_draw(column, method)
        for column in results.columns
        for method in column.cells
    ]


def _over_seeds(column: Column, method: str) -> Row:
    """The first release's columns, whose meaning programs rely on."""
    cell, difference = column.cells[method], column.seed_differences.get(method)
    row: Row = {"dataset": column.name, "method": method, "metric": column.dataset.metric, "n": len(cell.finished)}
    for name in ("test", "val", "id_test", "motif_auc"):
        estimate = cell.estimate(name)
        row[name], row[f"{name}_sd"] = (estimate.mean, estimate.sd) if estimate else (None, None)
    row |= _ends("test", cell.seed_interval)
    row |= {"reference": column.reference, "difference": difference.value if difference else None}
    row |= _test(difference) | {"verdict": column.seed_verdict(method)}
    row |= {"bold": method in column.seed_leaders, "rank": column.ranks.get(method), "oracle": cell.cell.is_oracle}
    return row | {"caveat": " ".join(caveat.short for caveat in caveats_of([column.dataset]))}


def _marks(column: Column, method: str) -> Row:
    return {
        "best": method in column.best,
        "low_validation": column.has_low_validation(method),
        "other_network": listed_settings(column.network_changes(method)),
    }


def _over_seeds_and_draw(column: Column, method: str) -> Row:
    """Empty where the test set could not be resampled."""
    cell, difference, resampling = column.cells[method], column.differences.get(method), column.resampling
    full = _ends("test", cell.interval) | _test(difference) | {"verdict": column.verdict(method)}
    row = {f"full_{name}": value if resampling else None for name, value in full.items()}
    paired = resampling.scores.draw(method, column.reference) if resampling and difference else None
    return row | {
        "resampled": resampling.groups.unit if resampling else None,
        "resampled_count": resampling.groups.count if resampling else None,
        "draw_df": resampling.scores.freedom if resampling else None,
        "test_draw_sd": cell.draw.sd if cell.draw else None,
        "difference_draw_sd": paired.sd if paired else None,
    }


def _test(difference: Difference | None) -> Row:
    found = difference or Difference(0)
    return _ends("difference", found.interval) | {"p": found.p, "p_holm": found.p_holm}


def _ends(name: str, interval: Interval | None) -> Row:
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def summary(results: Results) -> dict[str, float]:
    """Flat and numeric, so that `dvc metrics diff` can subtract every entry. No time is in it: times always differ."""
    entries: dict[str, float] = {f"runs/{kind}": results.count(kind) for kind in ("finished", "diverged", "failed")}
    entries["runs/missing"] = results.count("missing", "failed")  # so that 0 means a whole study
    for row in cell_rows(results):
        figures = {key: row[key] for key in SUMMARISED} | {"low_validation": int(row["low_validation"])}
        entries |= {f"{row['dataset']}/{row['method']}/{key}": n for key, n in figures.items() if n is not None}
    return entries | {f"mean_rank/{method}": rank for method, rank in results.mean_ranks.items()}


def seed_rows(results: Results) -> list[Row]:
    return [_run_row(run) for run in results.outcomes if run.status == "finished"]


def environment_rows(results: Results) -> list[Row]:
    return [
        dict(zip(ENVIRONMENT_FIELDS, (column.name, *run, found.column, value, found.sizes[value], score), strict=True))
        for column in results.columns
        for found in column.environments
        for run, scores in found.scores.items()
        for value, score in scores.items()
    ]


def curve_rows(curves: Curves) -> list[Row]:
    return [
        {"dataset": dataset, "method": method, "epoch": epoch, "val": round(score, 5)}
        for dataset, by_method in curves.items()
        for method, curve in by_method.items()
        for epoch, score in zip(curve.epochs.tolist(), curve.mean.tolist(), strict=True)
    ]
