"""Where the runs came from."""

from collections import Counter

from graphshift.report.document import Entry, Section, Table
from graphshift.report.results import Column, Results
from graphshift.report.units import NOTHING, plural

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
    tables.append(Table("Data", ["Data set", "Checksum", "Store", "Settings"], data, text_columns=4))
    seeds = results.study.seeds
    text = f"{plural(len(seeds), 'seed')}: {', '.join(map(str, seeds))}. runs.csv gives the folder of every run."
    return Section("Provenance", [text], tables=tables)


def _data_row(column: Column) -> list[str | Entry]:
    dataset = column.dataset
    checksums = (run.provenance["data_checksum"] for cell in column.cells.values() for run in cell.finished)
    settings = dataset.settings | {f"split.{key}": value for key, value in dataset.split.items() if value}
    described = ", ".join(f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in settings.items())
    return [dataset.name, str(next(checksums, NOTHING)), dataset.folder.as_posix(), described or NOTHING]
