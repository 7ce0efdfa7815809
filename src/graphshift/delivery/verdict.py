"""In plain words: how good a delivered model is, and whether to use it."""

from typing import Any, Literal

from graphshift.delivery.conformal import COVERAGE
from graphshift.scoring.metrics import METRICS

Grade = Literal["useful", "doubtful", "useless"]
LEADS: dict[Grade, str] = {
    "useful": "This model is useful.",
    "doubtful": "Use this model with care.",
    "useless": "Do not use this model.",
}
HELD_OUT = {
    "scaffold": "of new scaffolds",
    "size": "larger than those it learnt from",
    "date": "later than those it learnt from",
    "group": "of new groups",
    "random": "drawn at random, which is easier than new chemistry",
    "column": "that the file marks for testing",
}
MOST_SPELT_OUT = 4  # end points


def grade(found: dict[str, Any]) -> Grade:
    """Of one end point. One part that shows a clear lead is not enough, because the winner was picked on validation."""
    if not found["test"]:
        return "doubtful"
    clear_leads = sum(bool(found[part] and found[part]["is_clearly_better"]) for part in ("val", "test"))
    if not (found["test"]["is_better"] and found.get("r2", 1) > 0 and clear_leads):
        return "useless"
    return "useful" if clear_leads == 2 else "doubtful"


def worst_grade(comparison: dict[str, Any]) -> Grade:
    return max(map(grade, comparison["end_points"]), key=list(LEADS).index)


def verdicts(comparison: dict[str, Any]) -> list[str]:
    """A paragraph for each end point, or for each grade if there are many. A model of the first release has none."""
    end_points = comparison.get("end_points", [])
    if len(end_points) <= MOST_SPELT_OUT:
        return [f"{each['name']}: " * (len(end_points) > 1) + _verdict(each, comparison) for each in end_points]
    leads = {
        "useful": "This model is useful for",
        "doubtful": "Use it with care for",
        "useless": "Do not use this model for",
    }
    graded = {kind: [each["name"] for each in end_points if grade(each) == kind] for kind in leads}
    return [
        f"{leads[kind]} {len(names)} of the {len(end_points)} end points: {'; '.join(names)}."
        for kind, names in graded.items()
        if names
    ]


def _verdict(found: dict[str, Any], comparison: dict[str, Any]) -> str:
    if not (test := found["test"]):
        return f"{LEADS['doubtful']} The test part has too few values to score it."
    metric, graphs = METRICS[comparison["metric"]], f"{found['graphs']:,} test {comparison['noun']}s"
    constant = "a guess" if metric.ranks else "the commonest class" if found["classes"] else "predicting the mean"
    sentences = [
        LEADS[grade(found)],
        f"On {graphs} {HELD_OUT[comparison['split']]}, its {metric.title} is {test['score']:#.3g} "
        f"(95% interval {test['low']:#.3g} to {test['high']:#.3g}), where {constant} gives {test['baseline']:#.3g}.",
    ]
    if "r2" in found:
        sentences.append(
            f"R² is {found['r2']:.2f}" + (", so it explains none of their differences." if found["r2"] <= 0 else ".")
        )
    if test["is_better"] and not test["is_clearly_better"]:
        sentences.append("A lead of that size on so few could be chance.")
    elif test["is_better"] and not (found["val"] and found["val"]["is_clearly_better"]):
        sentences.append("Validation showed no clear lead, so this one could be luck.")
    if "coverage" in found:
        sentences.append(
            f"Its {COVERAGE:.0%} intervals hold {found['coverage']:.0%} of the measured values, "
            f"and are {found['width']:#.3g} wide on average."
        )
    return " ".join(sentences)
