"""An audit as plain text. Nothing in it is markup, so it can be printed or saved as it is."""

from collections.abc import Iterator, Sequence

from graphshift.graphs.schema import STANDARDISING
from graphshift.modelling.audit import Audit, Copies, PartSummary

LISTED = 10
_MEASURES = {
    "target_mean": ("target mean", ".4g"),
    "target_sd": ("target SD", ".4g"),
    "mean_nodes": ("mean nodes", ".1f"),
    "scaffolds": ("scaffolds", ","),
    "new_scaffold_share": ("scaffold not in train", ".0%"),
    "environments": ("environments", ","),
    "new_environment_share": ("environment not in train", ".0%"),
    "nearest_similarity": ("similarity to nearest in train", ".2f"),
}


def describe(audit: Audit, most_rejected: int | None = None) -> str:
    sections = [_reading(audit, most_rejected), _target(audit), _repeats(audit), _split(audit)]
    return "\n\n".join("\n".join(map(_printable, section)) for section in sections)


def _reading(audit: Audit, most_rejected: int | None) -> Iterator[str]:
    yield (
        f"{audit.path}: {audit.rows:,} rows, {audit.usable:,} usable, {len(audit.rejected):,} rejected, "
        f"{audit.empty_targets:,} without a target"
    )
    shown = audit.rejected[:most_rejected]
    yield from (f"  {audit.unit} {each.line}: {each.reason}" for each in shown)
    if hidden := len(audit.rejected) - len(shown):
        yield f"  and {hidden:,} more, which `graphshift inspect` lists"
    if audit.empty_targets:
        yield f"  without a target: {_lines(audit, audit.empty_target_lines)}"
    if audit.encoding:
        yield f"  Encoding: {audit.encoding}"
    if audit.standardise:
        yield f"  {STANDARDISING[audit.standardise]}"
    yield from (f"  {remark}" for remark in audit.remarks)


def _target(audit: Audit) -> Iterator[str]:
    molecules = f", from the SMILES in {audit.smiles!r}" if audit.smiles else ""
    yield f"Target {audit.target!r}{molecules}: {audit.task}, scored by {audit.metric}"
    if audit.features:
        yield f"  further features: {_some(audit.features)}"
    yield from (f"  {name}: {count:,} rows with a value" for name, count in audit.end_points.items())
    for label, count in audit.class_counts.items():
        share = count / max(sum(audit.class_counts.values()), 1)
        yield f"  {label}: {count:,} ({share:.1%}){', positive' * (label == audit.positive)}"
    if audit.overall and audit.overall.target_mean is not None:
        yield f"  mean {audit.overall.target_mean:.4g}, SD {audit.overall.target_sd:.4g}"


def _repeats(audit: Audit) -> Iterator[str]:
    if audit.smiles is None:
        yield from _copies(
            audit, "Graphs", "that are repeated, perhaps renumbered or with other edge labels", audit.duplicates
        )
    else:
        yield from _copies(audit, "Molecules", "that are repeated", audit.duplicates)
    if audit.merged:
        yield f"  Each takes its median, which leaves {audit.usable - audit.merged:,} of the {audit.usable:,} rows."
    for name, sd in audit.noise_floor.items():
        yield f"  Their spread gives {name!r} a noise floor of {sd:.3g}: expect no model's RMSE to be much lower."
    if audit.salts is not None:
        yield from _copies(audit, "Molecules", "in several salt or charge forms", audit.shared_parents)
        yield f"Rows that are salts or mixtures: {audit.salts:,}"
        yield f"Rows without a ring, which share the empty scaffold: {audit.empty_scaffold:,}"


def _copies(audit: Audit, noun: str, what: str, groups: list[Copies]) -> Iterator[str]:
    conflicts = [each for each in groups if each.conflicting]
    yield f"{noun} {what}: {len(groups):,}" + (f", {len(conflicts):,} with conflicting targets" if groups else "")
    for each in conflicts[:LISTED]:
        yield f"  {_lines(audit, each.lines)}: {_some(each.targets)}"
    if len(conflicts) > LISTED:
        yield f"  and {len(conflicts) - LISTED:,} more, which --json lists"


def _split(audit: Audit) -> Iterator[str]:
    column = f" {audit.split['column']!r}" if "column" in audit.split else ""
    yield f"Split by {audit.split['by']}{column}"
    if audit.parts:
        yield from _table(audit.parts, [audit.positive] if audit.positive else list(audit.class_counts)[:LISTED])
    if audit.unused_lines:
        why = {"date": "no date", "column": "no part that is used"}
        reason = why.get(audit.split["by"], "a copy or salt in an earlier part")
        yield f"  Rows left out for having {reason}: {len(audit.unused_lines):,} ({_lines(audit, audit.unused_lines)})"
    for pair, count in audit.overlap.items():
        yield f"  {'Graphs' if audit.smiles is None else 'Molecules'} in both {pair.replace('/', ' and ')}: {count:,}"
    if audit.split_problem:
        yield f"This split cannot be used. {audit.split_problem}"


def _table(parts: dict[str, PartSummary], labels: list[str]) -> Iterator[str]:
    rows = [["", *parts], ["graphs", *(f"{part.graphs:,}" for part in parts.values())]]
    for label in labels:
        counts = [part.class_counts for part in parts.values()]
        shares = (f"{each[label] / sum(each.values()):.1%}" if any(each.values()) else "-" for each in counts)
        rows.append([f"class {label}", *shares])
    for field, (title, form) in _MEASURES.items():
        values = [getattr(part, field) for part in parts.values()]
        if any(value is not None for value in values):
            rows.append([title, *("-" if value is None else format(value, form) for value in values)])
    width = max(len(row[0]) for row in rows)
    for title, *cells in rows:
        yield f"  {title:<{width}}" + "".join(f"{cell:>11}" for cell in cells)


def _lines(audit: Audit, lines: list[int]) -> str:
    return f"{audit.unit}{'s' * (len(lines) > 1)} {_some(lines)}"


def _some(values: Sequence[object]) -> str:
    return ", ".join(map(str, values[:LISTED])) + (", ..." if len(values) > LISTED else "")


def _printable(line: str) -> str:
    """A cell's escape codes and line breaks are shown, not obeyed."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in line)
