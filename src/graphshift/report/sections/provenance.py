"""Where the runs came from."""

from collections import Counter

from graphshift.report.document import Entry, Section, Table
from graphshift.report.results import Column, Results
from graphshift.report.run_settings import split_sizes
from graphshift.report.units import NOTHING, listed_settings, plural

FACTS = ("commit", "graphshift", "python", "torch", "numpy", "rdkit", "scikit-learn", "device", "threads")


def provenance_section(results: Results) -> Section:
    recorded = [outcome.provenance for outcome in results.outcomes if outcome.provenance]
    rows: list[list[str | Entry]] = []
    for fact in FACTS:
        counts = Counter(str(provenance.get(fact) or "unknown") for provenance in recorded)
        rows += [[fact, value, f"{count:,}"] for value, count in sorted(counts.items())]
    is_dirty = any(str(provenance.get("commit")).endswith("-dirty") for provenance in recorded)
    notes = ["A commit that ends in -dirty had uncommitted changes."] if is_dirty else []
    data = [_data_row(column) for column in results.columns]
    tables = [Table("Code and machines", ["Fact", "Value", "Runs"], rows, notes, text_columns=2)] if rows else []
    header = ["Data set", "Graphs", "Checksum", "Store", "Settings"]
    tables.append(Table("Data", header, data, text_columns=5, wraps=True))
    seeds = results.study.seeds
    text = f"{plural(len(seeds), 'seed')}: {', '.join(map(str, seeds))}. runs.csv gives the folder of every run."
    return Section("Provenance", [text], tables=tables)


def _data_row(column: Column) -> list[str | Entry]:
    dataset = column.dataset
    checksums = (run.provenance["data_checksum"] for cell in column.cells.values() for run in cell.finished)
    settings = dataset.settings | {f"split.{key}": value for key, value in dataset.split.items() if value}
    sizes = ", ".join(f"{size:,} {part}" for part, size in split_sizes(dataset).items() if size)
    facts = [sizes, str(next(checksums, "")), dataset.folder.as_posix(), listed_settings(settings)]
    return [dataset.name, *(fact or NOTHING for fact in facts)]
