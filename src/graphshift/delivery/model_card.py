"""A model card (Mitchell et al., 2019): what a model is for, how it was made and tested, and where it ends."""

from graphshift.delivery.card import Card
from graphshift.delivery.verdict import verdicts
from graphshift.graphs.schema import STANDARDISING
from graphshift.markup import escape
from graphshift.study.records import LIBRARIES

MODEL_CARD = "model-card.md"
TRANSFORMS = {"log10": ", as its logarithm to base 10", "pic50": ", as minus the logarithm of its molar value"}


def card_text(card: Card) -> str:
    blocks = ["# Model card", *map(escape, verdicts(card.comparison))]
    blocks += [f"## {title}\n\n{escape(text)}" for title, text in facts(card).items()]
    return "\n\n".join(blocks) + "\n"


def facts(card: Card) -> dict[str, str]:
    found, made, noun = card.comparison, card.provenance, card.comparison["noun"]
    members = " and ".join(member.method for member in card.members)
    return {
        "Predicts": _predicted(card),
        "Inputs": _inputs(card),
        "Method": f"{card.method}{f', the average of {members}' * (len(card.members) > 1)}. It was chosen from "
        f"{', '.join(found['candidates'])}, because {found['reason']}.",
        "Training data": f"{card.training_graphs:,} {noun}s from {made['file']}. The model was refitted on all of them "
        "after it had been tested.",
        "Testing": f"The split was by {found['split']}: "
        f"{', '.join(f'{count:,} in {part}' for part, count in found['sizes'].items())}. "
        "Every score is from before the refit, and the test part played no role in any choice.",
        "Limits": _limits(card),
        "Made with": ", ".join(f"{name} {made[name]}" for name in LIBRARIES) + ".",
    }


def _predicted(card: Card) -> str:
    names = ", ".join(each["name"] for each in card.comparison["end_points"])
    if card.data.classes:
        positive = f" The probability is that of {card.data.classes[1]}." * (len(card.data.classes) == 2)
        return f"{names}, as one of {', '.join(card.data.classes)}.{positive}"
    unit = card.reading.get("unit")
    return f"{names}{TRANSFORMS.get(card.reading.get('transform', ''), f', in {unit}' if unit else '')}."


def _inputs(card: Card) -> str:
    further = f" It also needs {', '.join(card.data.attributes)}." if card.data.attributes else ""
    if card.data.molecules:
        return f"SMILES or SDF records. {STANDARDISING[card.data.standardise]}{further}"
    return f"Graphs with {' and '.join(f'{kind} features in {name}' for name, kind in card.features.items())}.{further}"


def _limits(card: Card) -> str:
    bands = [band for each in card.comparison["end_points"] for band in each.get("bands", ())]
    highest = max((band["high"] for band in bands), default=0)
    sure = (
        "Probabilities assume the class shares of the validation data."
        if card.data.classes
        else ("Intervals were set on the validation data, and promise nothing for one prediction.")
    )
    return f"It was not tested on any {card.comparison['noun']} with a novelty above {highest:.2f}. {sure}"
