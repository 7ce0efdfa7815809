"""The model that a study delivers: which method won, and how far to trust it."""

from typing import Any

from graphshift.delivery.card import Card
from graphshift.delivery.model_card import facts
from graphshift.delivery.verdict import MOST_SPELT_OUT, grade
from graphshift.report.document import Entry, Section, Table
from graphshift.report.prediction_charts import charts_of, read_tested, worst_errors
from graphshift.report.units import NOTHING, Unit
from graphshift.study.plan import Study
from graphshift.study.records import find_record

Row = list[str | Entry]


def comparison_of(study: Study) -> dict[str, Any]:
    """Empty until the model has been delivered. That of the first release has no `end_points`."""
    record = study.delivery and find_record(study.delivery.folder, "deliver")
    return record.details["comparison"] | {"refitted_on": record.metrics["training_graphs"]} if record else {}


def choice(study: Study) -> str:
    if not (found := comparison_of(study)):
        return ""
    unit, graphs = Unit.of(found["metric"]), f"{found['refitted_on']:,} {found.get('noun', 'graph')}s"
    return (
        f"The model is {found['winner']}, because {found['reason']}. It scored {unit.number(found['test'])} on the "
        f"test split ({unit.title}), and was then refitted on all {graphs}."
    )


def delivered_sections(study: Study) -> list[Section]:
    if not (study.delivery and (found := comparison_of(study))):
        return []
    if "end_points" not in found:
        return [Section("The model", [choice(study), *_remarks(found)], tables=[_bands(found, "")])]
    several, folder = len(found["end_points"]) > 1, study.delivery.folder
    model = Section("The model", [choice(study)], tables=[_end_points(found)] * several)
    errors = Section("Worst errors", [f"The test {found['noun']}s that the first seed's model got most wrong."])
    for number, each in enumerate(found["end_points"][:MOST_SPELT_OUT]):
        if each["test"]:
            tested, suffix = read_tested(folder, number, each, study.datasets), f": {each['name']}" * several
            model.paragraphs.extend([] if several else _remarks(each))
            model.charts.extend(charts_of(tested))
            model.tables.extend([_enrichment(each, suffix)] if each.get("enrichment") else [])
            model.tables.append(_bands(each, suffix))
            worst_errors(tested, errors, suffix)
    model.tables.append(_candidates(found))
    rows: list[Row] = [[title, text] for title, text in facts(Card.read(folder / "model")).items()]
    card = Table("What the model is", ["", ""], rows, text_columns=2, wraps=True)
    return [
        model,
        *[errors] * bool(errors.pictures or errors.tables),
        Section("Model card", ["The model's folder has this too, as model-card.md."], tables=[card]),
    ]


def _remarks(found: dict[str, Any]) -> list[str]:
    if not (loss := found.get("log_loss")):
        return [_trend(found)]
    calibrated = (
        f"Its probabilities are calibrated on the validation graphs, which took the log loss on the test graphs "
        f"from {loss['raw']:.3f} to {loss['calibrated']:.3f}. They assume the class shares of the validation split."
    )
    return [calibrated, _trend(found)]


def _trend(found: dict[str, Any]) -> str:
    if not (trend := found.get("trend")):
        return "The test graphs cannot show whether error rises with novelty: one of the two does not vary."
    figures = f"(Spearman's correlation {trend['correlation']:+.2f}, p = {trend['p']:.2g})"
    if trend["correlation"] > 0 and trend["p"] < 0.05:
        return f"On the test graphs, error rises with novelty {figures}: trust a novel graph's prediction less."
    if trend["p"] < 0.05:
        return f"On the test graphs, error falls with novelty {figures}, so novelty is no warning for this data."
    return f"On the test graphs, error does not clearly rise with novelty {figures}, so novelty is a weak warning here."


def _bands(found: dict[str, Any], suffix: str) -> Table:
    unit = Unit("Wrong, %", 100, decimals=1) if "log_loss" in found else Unit("Mean absolute error", decimals=4)
    rows: list[Row] = [
        [f"{band['low']:.2f} to {band['high']:.2f}", f"{band['graphs']:,}", unit.number(band["error"])]
        for band in found["bands"]
    ]
    note = "Before the refit, as the mean over seeds. Novelty here is the distance from the training split."
    return Table(f"Test error by novelty{suffix}", ["Novelty", "Graphs", unit.title], rows, [note])


def _enrichment(found: dict[str, Any], suffix: str) -> Table:
    rows: list[Row] = [
        [f"Top {each['share']:.0%}", f"{each['graphs']:,}", *(f"{each[key]:.1f}" for key in ("hits", "factor", "most"))]
        for each in found["enrichment"]
    ]
    hit = f"of class {found['classes'][1]}" if found["classes"] else "among the highest tenth of the measured values"
    note = (
        f"A hit is {hit}. Enrichment is how many times as common hits are at the top as among all; a random pick has 1."
    )
    return Table(f"Enrichment{suffix}", ["Predictions", "Picked", "Hits", "Enrichment", "At most"], rows, [note])


def _candidates(found: dict[str, Any]) -> Table:
    unit, chosen_on = Unit.of(found["metric"]), found["chosen_on"]
    rows: list[Row] = [
        [Entry(name, bold=name == found["winner"]), unit.number(score)] for name, score in found["candidates"].items()
    ]
    held_out = f"{chosen_on['graphs']:,} {found['noun']}s"
    note = f"On the {held_out} of the validation part."
    if chosen_on["part"] == "folds":
        note = f"By cross-validation on {held_out}, because the validation part is too small to choose on."
    return Table("How it was chosen", ["Candidate", unit.title], rows, [note])


def _end_points(found: dict[str, Any]) -> Table:
    unit, rows = Unit.of(found["metric"]), list[Row]()
    for each in found["end_points"]:
        figures = [NOTHING] * 3
        if test := each["test"]:
            figures = [
                unit.number(test["score"]),
                unit.interval((test["low"], test["high"])),
                unit.number(test["baseline"]),
            ]
        coverage = [] if each["classes"] else [f"{each['coverage']:.0%}" if "coverage" in each else NOTHING]
        rows.append([each["name"], grade(each), f"{each['graphs']:,}", *figures, *coverage])
    header = ["End point", "Verdict", "Tested", unit.title, "95% interval", "A constant", "Coverage"][: len(rows[0])]
    notes = [f"Only the first {MOST_SPELT_OUT} end points are drawn."] * (len(rows) > MOST_SPELT_OUT)
    return Table("Each end point", header, rows, notes, text_columns=2)
