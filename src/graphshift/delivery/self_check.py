"""A model notices when another version of a library makes it predict differently.

It keeps its answers for a few well-known molecules, never its own training ones, and repeats them when it loads.
"""

import math
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from graphshift.delivery.card import Card
from graphshift.study.records import LIBRARIES

# Between them: aromatic and fused rings, a stereocentre, a double bond's geometry, charges, a salt and halogens.
MOLECULES = (
    "CC(=O)Oc1ccccc1C(=O)O",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "C[C@H]([NH3+])C(=O)[O-]",
    "O=C([O-])/C=C/c1ccc([N+](=O)[O-])cc1.[Na+]",
    "NS(=O)(=O)c1cc(C(F)(F)F)c(Cl)cn1",
)
TOLERANCE = 1e-3  # far above what another processor's rounding does

Answers = dict[str, dict[str, Any]]  # a row of predictions for each SMILES


def warn_of_changes(card: Card, answers: Answers, folder: Path) -> None:
    changed = [smiles for smiles, stored in card.checks.items() if not _agree(stored, answers[smiles])]
    if not changed:
        return
    then, now = card.provenance, {name: metadata.version(name) for name in LIBRARIES}
    differing = [f"{name} {then[name]} (now {version})" for name, version in now.items() if then[name] != version]
    way_out = f"It was made with {', '.join(differing)}. Install that" if differing else "Copy its folder again"
    warnings.warn(
        f"{folder} no longer predicts what it did for {len(changed)} of its {len(card.checks)} check molecules, "
        f"such as {changed[0]}. {way_out}, or fit the model anew.",
        stacklevel=1,
    )


def _agree(stored: dict[str, Any], found: dict[str, Any]) -> bool:
    """By the numbers alone: a label can flip on a tie."""
    numbers = {name: value for name, value in stored.items() if isinstance(value, float)}
    return all(
        math.isclose(value, found.get(name, math.nan), rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        for name, value in numbers.items()
    )
