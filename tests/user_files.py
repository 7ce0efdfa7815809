"""Small files of the kinds that users bring."""

import csv
import io
import itertools

from graphshift.datasets.file import File
from graphshift.graphs.store import write_store
from graphshift.settings.shared import SplitSettings
from graphshift.splits.options import parse_split, resolve_split
from graphshift.splits.parts import make_split
from graphshift.splits.population import Population
from graphshift.splits.rules import assign_parts

RINGS = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CCOC1", "c1ccsc1", "C1CC1"]


def molecules(count):
    """Different molecules, of up to 21 scaffolds."""
    pairs = list(itertools.combinations_with_replacement(RINGS, 2))
    return [
        f"{'C' * (1 + at // len(pairs))}C({pairs[at % len(pairs)][0]}){pairs[at % len(pairs)][1]}"
        for at in range(count)
    ]


def as_text(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def write_table(path, **columns):
    path.write_text(as_text([list(columns), *zip(*columns.values(), strict=True)]), encoding="utf-8")
    return path


def source_of(path, **settings):
    return File(File.Settings(path=path, **settings))


def split_lines(source, option, folder):
    """The lines of the file in each part."""
    store = write_store(folder, source.schema(), source.graphs(folder, folder))
    settings = resolve_split(SplitSettings(**parse_split(option)), source)
    graphs = Population(store, source)
    split = make_split(store, settings, assign_parts(graphs, settings), lambda: graphs.parents)
    return {part: store["graph.line"][ids].tolist() for part, ids in split.items()}
