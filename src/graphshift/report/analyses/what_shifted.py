"""What differs between the splits: their inferred environments, and topics over their substructures."""

import math
from typing import Any

import numpy as np

from graphshift.report import plotting
from graphshift.report.document import Chart, Entry, Section, Table
from graphshift.report.names import PART_NAMES
from graphshift.report.notes import dataset_label
from graphshift.report.results import Results
from graphshift.report.units import plural
from graphshift.study.plan import Dataset
from graphshift.study.records import FEATURES, record_path
from graphshift.tensor_files import read_tensors

Findings = dict[str, Any]  # as graphshift.shift.comparison gives them


MOST_COLOURED, MOST_LISTED = 6, 10
LEAST_WORD_SHARE = 0.02
TEXT = (
    "Environments are clusters of the training graphs' shapes, found without labels. Topics are groups of "
    "substructures that occur together, over all splits; a node is named by its degree and its smallest ring of up to "
    "six. The data decides how many there are of each. Neither sees a shift in real-valued features."
)
ENVIRONMENT_NOTES = [
    "Sizes and degrees are medians of the environment's training graphs. Every graph is put in its likeliest "
    "environment, however unlike it; an unfamiliar one is less probable than 99% of the training graphs.",
    "Label explained is the share of the label's variance that lies between environments. Where it is high in "
    "training and low in test, a graph's shape is a shortcut that stops working.",
]


def shift_section(results: Results) -> Section:
    paragraphs, charts, tables = [TEXT], [], []
    for dataset in results.study.datasets:
        folder = results.study.shifts[dataset.name].folder
        if not record_path(folder, "derive").exists():
            paragraphs.append(f"The splits of {dataset.name} have not been compared yet. Run the workflow.")
            continue
        _, header = read_tensors(folder / FEATURES)
        environments, topics = header["environments"], header["topics"]
        paragraphs.append(_finding(dataset, environments["parts"]))
        charts += [_chart(dataset, "environment", environments), _chart(dataset, "topic", topics)]
        tables += [_environment_table(dataset, environments), _topic_table(dataset, topics)]
    return Section("What shifted", paragraphs, charts, tables, folds=True)


def _finding(dataset: Dataset, parts: Findings) -> str:
    train, test = parts["train"], parts["test"]
    return (
        f"{dataset_label(dataset)}: {test['unfamiliar']:.0%} of the test graphs have an unfamiliar shape. The "
        f"environment explains {train['label_explained']:.0%} of the label in training, and "
        f"{test['label_explained']:.0%} in test."
    )


def _environment_table(dataset: Dataset, found: Findings) -> Table:
    parts = found["parts"].values()
    rows: list[list[str | Entry]] = [
        [str(number + 1), _shape(medians), *(_percent(part["shares"][number]) for part in parts)]
        for number, medians in enumerate(found["medians"])
    ]
    rows.append(["All", "Unfamiliar", *(_percent(part["unfamiliar"]) for part in parts)])
    rows.append(["All", "Label explained", *(_percent(part["label_explained"]) for part in parts)])
    header = ["Environment", "Shape", *(PART_NAMES[part] for part in found["parts"])]
    title = f"Environments of {dataset_label(dataset)}, in percent"
    return Table(title, header, rows, [*ENVIRONMENT_NOTES, _counted(found)], text_columns=2)


def _shape(medians: dict[str, float]) -> str:
    nodes, mean, largest = (math.expm1(medians[f"log_{name}"]) for name in ("nodes", "mean_degree", "max_degree"))
    return f"{nodes:.0f} nodes, degree {mean:.1f} (up to {largest:.0f}), clustering {medians['clustering']:.2f}"


def _topic_table(dataset: Dataset, found: Findings) -> Table:
    shares = _shares(found)
    listed = _largest(shares, MOST_LISTED)
    rows: list[list[str | Entry]] = [
        [str(topic + 1), _words(found["words"][topic]), *map(_percent, shares[:, topic])] for topic in listed
    ]
    if unlisted := shares.shape[1] - len(listed):
        rows.append(["Rest", plural(unlisted, "smaller topic"), *map(_percent, np.delete(shares, listed, 1).sum(1))])
    header = ["Topic", "Most telling nodes", *(PART_NAMES[part] for part in found["parts"])]
    note = "Each topic's mean share of a graph's nodes. In brackets is a kind of node's share of its topic."
    title = f"Topics of {dataset_label(dataset)}, in percent"
    return Table(title, header, rows, [f"{note} {_counted(found)}"], text_columns=2)


def _words(words: dict[str, float]) -> str:
    least = min(LEAST_WORD_SHARE, max(words.values()))
    return "; ".join(f"{word} ({share:.0%})" for word, share in words.items() if share >= least)


def _chart(dataset: Dataset, kind: str, found: Findings) -> Chart:
    shares = 100 * _shares(found)
    coloured = _largest(shares, MOST_COLOURED)
    series = {str(number + 1): shares[:, number] for number in coloured}
    if shares.shape[1] > len(coloured):
        series["others"] = np.delete(shares, coloured, axis=1).sum(axis=1)
    figure = plotting.new_figure(f"{kind.capitalize()}s of {dataset_label(dataset)}", 1.3 + 0.3 * len(shares))
    axes, names, left = figure.subplots(), [PART_NAMES[part] for part in found["parts"]], np.zeros(len(shares))
    handles = []
    for widths, colour in zip(series.values(), (*plotting.COLOURS[:MOST_COLOURED], plotting.FAINT), strict=False):
        handles.append(axes.barh(names, widths, 0.7, left, color=colour, edgecolor="white", linewidth=0.6))
        left = left + widths
    axes.set(xlim=(0, 100), xlabel="Share (%)")
    axes.invert_yaxis()
    plotting.legend_above(axes, handles, list(series))
    description = f"Each split's share of the {kind}s, which are numbered as in the table."
    return plotting.render(figure, f"shift-{kind}s-{dataset.name}", description, [dataset])


def _shares(found: Findings) -> np.ndarray:
    """[parts, environments or topics]"""
    return np.array([part["shares"] for part in found["parts"].values()])


def _largest(shares: np.ndarray, count: int) -> list[int]:
    """Those with the highest share in any part, in order of their numbers."""
    return sorted(np.argsort(-shares.max(axis=0), kind="stable")[:count].tolist())


def _counted(found: Findings) -> str:
    counts = ", ".join(f"{PART_NAMES[name]} {part['graphs']:,}" for name, part in found["parts"].items())
    return f"Graphs read: {counts}."


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"
