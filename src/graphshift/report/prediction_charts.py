"""A delivered model's test predictions, drawn: parity, ROC and precision-recall curves, and its worst errors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.report import plotting
from graphshift.report.document import Chart, Entry, Picture, Section, Table
from graphshift.study.plan import Dataset
from graphshift.study.records import TESTED
from graphshift.tensor_files import read_tensors

WORST = 6
MOST_POINTS, MOST_BARS = 2000, 150


@dataclass(frozen=True)
class Tested:
    number: int
    name: str
    classes: list[str]
    y: np.ndarray
    values: np.ndarray  # [graphs, classes or 1]
    half_width: np.ndarray | None
    lines: list[int]
    smiles: list[str | None]
    datasets: list[Dataset]


def read_tested(folder: Path, number: int, found: dict[str, Any], datasets: list[Dataset]) -> Tested:
    arrays, header = read_tensors(folder / TESTED)
    ids = list(map(str, arrays[f"{number}.ids"].tolist()))
    predictions = arrays[f"{number}.y"], arrays[f"{number}.values"], arrays.get(f"{number}.half_width")
    rows = [header["lines"][each] for each in ids], [header["smiles"].get(each) for each in ids]
    return Tested(number, found["name"], found["classes"], *predictions, *rows, datasets)


def charts_of(tested: Tested) -> list[Chart]:
    if not tested.classes:
        return [_parity(tested)]
    return _curves(tested) if len(tested.classes) == 2 else [_confusion(tested)]


def worst_errors(tested: Tested, section: Section, suffix: str) -> None:
    """Add them to `section`: molecules as pictures, and other graphs as a table."""
    if tested.classes:
        errors = 1 - tested.values[np.arange(len(tested.y)), tested.y]
    else:
        errors = np.abs(tested.values[:, 0] - tested.y)
    rows: list[list[str | Entry]] = []
    for at in np.argsort(-errors, kind="stable")[:WORST]:
        if tested.classes and tested.values[at].argmax() == tested.y[at]:
            continue
        measured, predicted = _in_words(tested, at)
        if smiles := tested.smiles[at]:
            from graphshift.inputs.depicting import depiction  # other reports need not import RDKit

            caption = [
                f"Measured {measured}, predicted {predicted}{suffix}",
                f"Line {tested.lines[at]}: {smiles}",
            ]
            section.pictures.append(Picture(depiction(smiles), caption))
        else:
            rows.append([str(tested.lines[at]), measured, predicted])
    section.tables.extend([Table(tested.name, ["Graph", "Measured", "Predicted"], rows)] if rows else [])


def _in_words(tested: Tested, at: int) -> tuple[str, str]:
    y, values = tested.y[at], tested.values[at]
    if tested.classes:
        return tested.classes[y], f"{tested.classes[values.argmax()]} ({values.max():.0%})"
    return f"{y:#.3g}", f"{values[0]:#.3g}" + ("" if tested.half_width is None else f" ± {tested.half_width[at]:#.2g}")


def _parity(tested: Tested) -> Chart:
    figure = plotting.new_figure(tested.name, 4.0)
    axes, shown = figure.subplots(), np.random.default_rng(0).permutation(len(tested.y))[:MOST_POINTS]
    y, estimates = tested.y[shown], tested.values[shown, 0]
    is_missed = (
        np.zeros(len(y), bool) if tested.half_width is None else np.abs(y - estimates) > tested.half_width[shown]
    )
    if tested.half_width is not None and len(y) <= MOST_BARS:
        reach = tested.half_width[shown]
        axes.vlines(y, estimates - reach, estimates + reach, color=plotting.FAINT, lw=0.8)
    for rows, colour, label in ((~is_missed, plotting.BLUE, "within"), (is_missed, plotting.ORANGE, "outside")):
        axes.plot(y[rows], estimates[rows], "o", ms=3.2, mew=0, alpha=0.8, color=colour, label=f"{label} its interval")
    ends = min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim())
    axes.plot(ends, ends, color=plotting.GREY, lw=0.8, zorder=1)
    axes.set(xlim=ends, ylim=ends, xlabel="Measured", ylabel="Predicted", aspect="equal")
    plotting.legend_above(axes, *axes.get_legend_handles_labels())
    description = "Each point is a test prediction of the first seed. A perfect one would lie on the diagonal."
    return plotting.render(figure, f"parity-{tested.number + 1}", description, tested.datasets)


def _curves(tested: Tested) -> list[Chart]:
    """Thresholds fall between different probabilities, so that ties move together."""
    levels = np.unique(-tested.values[:, 1], return_inverse=True)[1]
    hits, picks = np.bincount(levels, tested.y).cumsum(), np.bincount(levels).cumsum()
    recall, false_alarms, share = hits / hits[-1], (picks - hits) / (picks - hits)[-1], tested.y.mean()
    curves = {
        "roc": ("ROC", "Share of negatives picked", "Share of positives found", false_alarms, recall, 0, (0, 1)),
        "precision": (
            "Precision",
            "Share of positives found",
            "Share of picks that are positive",
            recall,
            hits / picks,
            hits[0] / picks[0],
            (share, share),
        ),
    }
    charts = []
    for name, (title, across, up, x, y, start, chance) in curves.items():
        figure = plotting.new_figure(f"{title}: {tested.name}", 3.8)
        axes = figure.subplots()
        axes.plot([0, *x], [start, *y], color=plotting.BLUE, drawstyle="default" if name == "roc" else "steps-pre")
        axes.plot((0, 1), chance, color=plotting.GREY, lw=0.8, ls="--")
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up, aspect="equal")
        description = "The first seed's test predictions, picked from the highest probability down. A guess is dashed."
        charts.append(plotting.render(figure, f"{name}-{tested.number + 1}", description, tested.datasets))
    return charts


def _confusion(tested: Tested) -> Chart:
    size = len(tested.classes)
    counts = np.bincount(tested.y * size + tested.values.argmax(1), minlength=size * size).reshape(size, size)
    figure = plotting.new_figure(tested.name, 4.0)
    axes = figure.subplots()
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=2 * counts.max())
    if size <= 12:
        names = [plotting.shorten(name, 12) for name in tested.classes]
        axes.set_xticks(range(size), names, rotation=45, ha="right")
        axes.set_yticks(range(size), names)
        for (row, column), count in np.ndenumerate(counts):
            axes.text(column, row, str(count), ha="center", va="center")
    axes.set(xlabel="Predicted", ylabel="Measured")
    return plotting.render(figure, "confusion", "The first seed's test predictions, counted.", tested.datasets)
