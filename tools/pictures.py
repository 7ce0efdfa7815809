"""python -m tools.pictures [PROJECT ...]: renew the pictures of docs/pictures that are no diagram or screenshot.

Some are drawn here. The others are copied from whichever of the given folders has run the study that makes them.
"""

import shutil
import sys
from itertools import permutations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from graphshift.datasets.spmotif import SPMotif
from graphshift.graphs.schema import Part
from graphshift.graphs.store import Graph
from graphshift.report import plotting
from graphshift.report.computation_graph import draw_computation_graph

PICTURES = Path(__file__).parents[1] / "docs/pictures"
LECTURE = ("mixtures", "convergence", "topics", "sequences", "grammars")
COPIES = {
    "first-comparison.svg": "results/quick/figures/scores-spmotif-0.9.svg",
    "own-method.svg": "results/mine/figures/curves-spmotif-small.svg",
    "parity.svg": "results/fit/figures/parity-1.svg",
    "generated.svg": "results/generated*/figures/generated-spmotif-0.5--cvg.svg",
    **{f"bias-{name}.svg": f"results/bias/figures/bias-{name}.svg" for name in ("spmotif", "spmotif-cor")},
    "regularisation.svg": "results/regularisation/figures/grid-spmotif-0.5.svg",
    **{f"lecture-{name}.svg": f"results/nonparametrics/{name}/figure.svg" for name in LECTURE},
}


def spmotif() -> Figure:
    """Each motif on the base that goes with it in training, and then on another."""
    source, rng = SPMotif(SPMotif.Settings(bias=0.9)), np.random.default_rng(0)
    classes, bases = source.schema().classes, source.schema().columns["base"].values

    def example(label: int, base: int, part: Part) -> Graph:
        drawn = [source.draw_graph(label, part, rng) for _ in range(60)]
        fitting = sorted((each for each in drawn if each.columns["base"] == base), key=lambda each: len(each.x))
        return fitting[len(fitting) // 2]

    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    rows = figure.subplots(2, len(classes))
    parts: dict[Part, str] = {"train": "Training", "test": "Test"}
    for offset, ((part, title), row) in enumerate(zip(parts.items(), rows, strict=True)):
        row[0].set_ylabel(title, weight="bold", size=11)
        for label, axes in enumerate(row):
            base = (label + offset) % len(bases)
            _draw(example(label, base, part), axes)
            axes.set_title(f"A {classes[label]} on a {bases[base]}", weight="normal")
    return figure


def _draw(graph: Graph, axes: Axes) -> None:
    edges, is_motif = graph.edge_index.T, graph.edge_notes["motif"]
    points = _layout(edges, is_motif)
    for chosen, colour, width in ((edges[~is_motif], plotting.GREY, 0.6), (edges[is_motif], plotting.ORANGE, 2)):
        axes.add_collection(LineCollection(list(points[chosen]), colors=colour, linewidths=width))
        x, y = points[np.unique(chosen)].T
        axes.scatter(x, y, s=8 * width, color=colour, zorder=2 + width)
    axes.set(xticks=[], yticks=[], xlim=(-1.15, 2.3), ylim=(-1.15, 1.15), frame_on=False, aspect="equal")


def _layout(edges: np.ndarray, is_motif: np.ndarray) -> np.ndarray:
    """The base by springs, with its link to the motif on the right. There the motif is a pentagon with short edges."""
    motif, whole = np.unique(edges[is_motif]), nx.Graph(edges.tolist())
    base = whole.subgraph(set(whole) - set(motif))
    layout = nx.kamada_kawai_layout(base, pos=nx.spring_layout(base, iterations=200, seed=0))
    points = np.array([complex(*layout.get(node, (0, 0))) for node in range(len(whole))])
    points *= np.exp(-1j * np.angle(points[list(nx.node_boundary(whole, motif))].sum()))

    def with_motif(order: tuple[int, ...]) -> np.ndarray:
        placed = points.copy()
        placed[list(order)] = 1.8 - 0.45 * np.exp(2j * np.pi * np.arange(len(motif)) / len(motif))
        return placed

    best = min(map(with_motif, permutations(motif)), key=lambda placed: abs(np.diff(placed[edges])).sum())
    return np.stack([best.real, best.imag], 1)


def scores(study: str, title: str) -> Figure:
    """A study that was run a column at a time has no one report, so its figure is drawn from the kept `cells.csv`."""
    cells = pd.read_csv(PICTURES.parent / "results" / study / "cells.csv")
    datasets, methods = (list(cells[name].unique()) for name in ("dataset", "method"))
    axes = (figure := plotting.new_figure(title, 3.2)).subplots()
    for number, (method, rows) in enumerate(cells.groupby("method", sort=False)):
        x = rows["dataset"].map(datasets.index) + 0.6 * ((number + 0.5) / len(methods) - 0.5)
        ends = 100 * rows[["full_test_low", "full_test_high"]].sub(rows["test"], axis=0).abs().T
        look: dict[str, Any] = {"color": plotting.COLOURS[number], "marker": plotting.MARKERS[number]}
        axes.errorbar(x, 100 * rows["test"], ends, label=method, ms=4.5, ls="", lw=1, **look)
    axes.set_xticks(range(len(datasets)), [name.rpartition("-")[2] for name in datasets])
    axes.set(xlabel="Bias", ylabel="Test accuracy, %")
    axes.grid(axis="y")
    plotting.legend_above(axes, *axes.get_legend_handles_labels())
    return figure


def computation_graph() -> Figure:
    edge_index = np.array([[0, 1, 1, 2, 0, 2, 2, 3], [1, 0, 2, 1, 2, 0, 3, 2]])
    return draw_computation_graph(edge_index, node=0, hops=2, self_loops=True, names="ABCD")


if __name__ == "__main__":
    with plotting.style():
        figures = {"spmotif": spmotif(), "computation-graph": computation_graph()}
        for name, figure in (figures | {"ablation": scores("ablation", "CVG without its parts")}).items():
            figure.savefig(PICTURES / f"{name}.svg", metadata={"Date": None, "Creator": None})
    for project in map(Path, sys.argv[1:]):
        for name, origin in COPIES.items():
            for found in project.glob(origin):
                shutil.copyfile(found, PICTURES / name)
