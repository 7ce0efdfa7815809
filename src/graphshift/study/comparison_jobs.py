"""The jobs of the target `nonparametrics`.

Its files keep their paths, so that a paper can include them. A marker's name says which code made them.
"""

from pathlib import Path

from graphshift.keys.identities import code_digest
from graphshift.keys.parts import Part
from graphshift.study.markers import MARKER_PREFIX
from graphshift.study.plan import RESULTS

FOLDER = RESULTS / "nonparametrics"
INDEX = FOLDER / "index.html"
COMPARISONS = ("mixtures", "convergence", "topics", "sequences", "grammars")
PAGE = Part("comparison page", ("graphshift.bayes_comparisons.index",))


def comparison_part(name: str) -> Part:
    return Part(f"comparison {name}", (f"graphshift.bayes_comparisons.{name}", "graphshift.bayes_comparisons.compare"))


def comparison_marker(name: str) -> Path:
    return FOLDER / name / f"{MARKER_PREFIX}{code_digest([comparison_part(name)])}"


def index_marker() -> Path:
    return FOLDER / f"{MARKER_PREFIX}{code_digest([PAGE])}"
