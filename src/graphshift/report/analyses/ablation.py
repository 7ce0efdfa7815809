"""CVG without its parts (the CVG paper's Fig. 6)."""

from graphshift.report import plotting
from graphshift.report.analyses.grouping import grouped, nothing_to_draw
from graphshift.report.document import Chart, Section
from graphshift.report.notes import coverage_notes, dataset_label
from graphshift.report.results import CellResult, Column, Results
from graphshift.study.plan import Cell

PARTS = {"variational": "V", "beta_r": "R", "beta_g": "G"}  # a part is off when its setting is false or zero
PART_NAMES = "V is variational generation, R the regularisation loss and G the generation loss."


def has_parts(cell: Cell) -> bool:
    return set(PARTS) <= set(cell.settings)


def removed_parts(cell: Cell) -> str:
    removed = [letter for setting, letter in PARTS.items() if not cell.settings.get(setting, True)]
    return f"without {', '.join(removed)}" if removed else "whole"


def ablation_section(results: Results) -> Section:
    charts = [
        _chart(columns)
        for columns in grouped(results.columns, lambda column: column.dataset.metric)
        if any(cell.finished and has_parts(cell.cell) for column in columns for cell in column.cells.values())
    ]
    text = f"{PART_NAMES} This is the analysis of the CVG paper's Fig. 6; the tests are under Scores."
    return Section("Ablation", [text if charts else nothing_to_draw("of CVG or its variants")], charts)


def _chart(columns: list[Column]) -> Chart:
    series: dict[str, list[tuple[float, CellResult]]] = {}
    for place, column in enumerate(columns):
        for cell in column.cells.values():
            if has_parts(cell.cell):
                series.setdefault(f"{cell.name}: {removed_parts(cell.cell)}", []).append((place, cell))
    figure = plotting.new_figure("CVG without its parts", 3.3 + 0.1 * len(series))
    axes = figure.subplots()
    plotting.draw_series(axes, series, columns[0].unit, spacing=1, joined=False)
    for place in range(1, len(columns), 2):
        axes.axvspan(place - 0.5, place + 0.5, color="#f3f5f7", lw=0, zorder=0)
    names = [plotting.shorten(dataset_label(column.dataset)) for column in columns]
    rotation, alignment = (25, "right") if len(names) * max(map(len, names)) > 44 else (0, "center")
    axes.set_xticks(range(len(names)), names, rotation=rotation, ha=alignment)
    axes.set_xlim(-0.5, len(names) - 0.5)
    datasets = [column.dataset for column in columns]
    return plotting.render(
        figure, f"ablation-{datasets[0].metric}", "Means and 95% intervals.", datasets, coverage_notes(columns)
    )
