"""The answer in words, and each data set's scores seed by seed."""

import numpy as np

from graphshift.report import plotting
from graphshift.report.document import Chart, Section
from graphshift.report.marks import mark_notes, marked_name
from graphshift.report.notes import dataset_label
from graphshift.report.results import Column, Results
from graphshift.report.score_tables import column_table


def scores_section(results: Results) -> Section:
    paragraphs = [
        "Each run keeps the epoch with its best validation score, which makes that score optimistic. The network is "
        "given as backbone, readout."
    ]
    if any(column.has("id_test") for column in results.columns):
        paragraphs[0] += " ID test is held out but drawn like the training graphs: its gap to Test is the shift's cost."
    if any(test.n > 1 for column in results.columns for test in column.tests.values()):
        paragraphs.append(
            "Intervals are 95%, and the note under each table says what they cover. Each is for its own estimate "
            f"alone, whereas p is corrected for all the comparisons with {results.names[results.reference]} on that "
            "data set; so an interval can exclude zero where p is above 0.05. All methods meet the same test graphs, "
            "so a difference can be sure where two intervals overlap. A difference that is not significant is no "
            "evidence that two methods are equal. Tests and intervals assume roughly normal scores: with two or "
            "three seeds, of which some collapse to chance, they are a little too sure."
        )
    charts = [_seed_chart(column) for column in results.columns if column.tests]
    return Section("Scores", paragraphs, charts, [column_table(column) for column in results.columns])


def finding(column: Column) -> str:
    """Which method is best on this data set, by how much, and how sure that is."""
    if not column.contenders:
        return "Only oracle cells have finished." if column.tests else "No run has finished."
    best = column.leaders[0] if column.leaders else min(column.ranks, key=column.ranks.__getitem__)
    name, score = column.cells[best].name, column.unit.number(column.tests[best].mean)
    if len(column.contenders) == 1:
        return f"{name} scores {score}, with nothing to rank it against."
    sentence = f"{name} {'has' if column.ranks[best] == 1 else 'shares'} the best mean, {score}"
    if difference := column.differences.get(best):
        sentence += f" ({column.unit.number(difference.value, signed=True)} against {column.reference_name})"
    return f"{sentence}, {_certainty(column)}.{_doubt(column)}"


def _certainty(column: Column) -> str:
    if not column.leaders:
        return "but there are too few seeds to test that"
    if peers := column.leaders[1:]:
        evidence = "these seeds and test graphs" if column.resampling else "these seeds"
        return f"but {evidence} cannot tell it from {column.named(peers)}"
    others = "every other method" if all(t.n > 1 for t in column.contenders.values()) else "all that could be tested"
    aside = ", oracles aside" if len(column.tests) > len(column.contenders) else ""
    return f"and is significantly better than {others}{aside}"


def _doubt(column: Column) -> str:
    weak = list(filter(column.has_low_validation, column.cells))
    return f" Validation suggests that {column.named(weak)} did not learn well." if weak else ""


def _seed_chart(column: Column) -> Chart:
    unit, label = column.unit, dataset_label(column.dataset)
    figure = plotting.new_figure(label, 1.0 + 0.27 * len(column.cells))
    axes = figure.subplots()
    if reference := column.tests.get(column.reference):
        axes.axvline(unit.factor * reference.mean, color=plotting.GREY, lw=0.8, ls=":")
    for row, (method, cell) in enumerate(column.cells.items()):
        if test := column.tests.get(method):
            colour = plotting.BLUE if method in column.best else plotting.GREY
            if cell.interval:
                ends = unit.factor * np.array(cell.interval)
                axes.plot(ends, [row, row], color=colour, lw=7, alpha=0.22, solid_capstyle="butt")
            rows = row + (np.linspace(-0.14, 0.14, test.n) if test.n > 1 else 0)  # so that equal scores all show
            axes.plot(unit.factor * np.array(cell.values("test")), rows, "o", color=colour, ms=3.2, mew=0)
            axes.plot(unit.factor * test.mean, row, "|", color=plotting.INK, ms=11, mew=1.3)
    names = [plotting.shorten(marked_name(column, method)) for method in column.cells]
    axes.set_yticks(range(len(names)), names)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"Test {unit.title}")
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")
    plotting.keep_within_range(axes, "x", unit)
    description = "A dot is a seed, the stroke the mean" + (
        ", and the band its 95% interval." if any(cell.interval for cell in column.cells.values()) else "."
    )
    description += " The best mean is blue." if column.best else ""
    description += f" The dotted line is {column.reference_name}." if reference else ""
    return plotting.render(figure, f"scores-{column.name}", description, [column.dataset], mark_notes([column]))
