"""The look of all figures. Each is one narrow column, so that it reads on a phone and fits a two-column paper."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphshift.report.document import CAVEAT_MARK, Chart
from graphshift.report.notes import caveat_notes, caveats_of
from graphshift.report.results import CellResult
from graphshift.report.units import Unit
from graphshift.study.plan import Dataset

WIDTH = 4.2  # inches
LONGEST_LABEL = 26
INK, GREY, FAINT = "#1c2530", "#66707c", "#c9cfd6"
# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = BLUE, ORANGE, *_ = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^vP"

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "text.parse_math": False,  # a `$` in a name is a dollar sign
    "text.color": INK,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.titlesize": 10,
    "figure.titleweight": "bold",
    "grid.color": "#e8ebee",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.2,
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "svg.hashsalt": "graphshift",  # or the ids in a file are random
}


@contextmanager
def style() -> Iterator[None]:
    """Figures are made and rendered inside this. It also sets aside the user's matplotlibrc."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a box in the PDF; the SVG has the character
        yield


def new_figure(title: str, height: float) -> Figure:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    figure.suptitle(shorten(title, 44))
    return figure


def render(
    figure: Figure, name: str, description: str, datasets: Sequence[Dataset], notes: Sequence[str] = ()
) -> Chart:
    if caveats := caveats_of(datasets):
        figure.supxlabel("\n".join(f"{CAVEAT_MARK} {caveat.short}" for caveat in caveats), fontsize=7.5, color=GREY)
    svg, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    figure.set_layout_engine(None)  # the layout is the dearest part, and is done
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Chart(name, description, svg.getvalue(), pdf.getvalue(), [*notes, *caveat_notes(datasets)])


def shorten(label: str, longest: int = LONGEST_LABEL) -> str:
    """Cut from the middle, since variants differ at their ends."""
    return label if len(label) <= longest else f"{label[: longest // 2]}…{label[1 - longest // 2 :]}"


def keep_within_range(axes: Axes, axis: str, unit: Unit) -> None:
    """The margin around a wide interval would reach beyond 0 or 100%."""
    if unit.factor == 100:
        low, high = getattr(axes, f"get_{axis}lim")()
        axes.set(**{f"{axis}lim": (max(low, -2), min(high, 102))})


def legend_above(axes: Axes, handles: list[Any], labels: list[str]) -> None:
    labels = [shorten(label, 44) for label in labels]
    columns = max(1, min(len(labels), 52 // (max(map(len, labels)) + 6)))
    axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.1)


def draw_series(
    axes: Axes, series: Mapping[str, list[tuple[float, CellResult]]], unit: Unit, spacing: float, joined: bool
) -> None:
    """Mean test scores with their intervals. Series stand side by side within `spacing`, the least gap in x."""
    handles = []
    for number, points in enumerate(series.values()):
        shift = spacing * (0.3 if joined else 0.6) * ((number + 0.5) / len(series) - 0.5)
        colour, tests = COLOURS[number % len(COLOURS)], [(x + shift, cell.estimate()) for x, cell in points]
        means = [unit.factor * test.mean if test else float("nan") for _, test in tests]  # a gap breaks the line
        look: dict[str, Any] = {"marker": MARKERS[number % len(MARKERS)], "ms": 4.5, "ls": "-" if joined else ""}
        handles += axes.plot([x for x, _ in tests], means, color=colour, lw=1.3, **look)
        for x, cell in points:
            if interval := cell.interval:
                axes.plot([x + shift] * 2, [unit.factor * end for end in interval], color=colour, lw=1, alpha=0.6)
    axes.set_ylabel(f"Test {unit.title}")
    axes.grid(axis="y")
    keep_within_range(axes, "y", unit)
    legend_above(axes, handles, list(series))
