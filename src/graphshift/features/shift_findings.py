"""The findings of the report's section "What shifted"."""

from graphshift.features.base import Computed, Derivation, Split
from graphshift.graphs.schema import PARTS
from graphshift.graphs.store import GraphStore


class Shift(Derivation):
    name = "shift"
    reads_split = True

    @staticmethod
    def compute(settings: Derivation.Settings, store: GraphStore, split: Split) -> Computed:
        # Planning imports this file, and should not wait for scikit-learn.
        from graphshift.shift.comparison import compare_environments, compare_topics

        parts: Split = {part: split[part] for part in PARTS if len(split.get(part, ()))}
        environments, topics = compare_environments(store, parts), compare_topics(store, parts)
        metrics: dict[str, float] = {"environments": len(environments["medians"]), "topics": len(topics["words"])}
        for part, found in environments["parts"].items():
            metrics |= {f"{part}/{name}": found[name] for name in ("unfamiliar", "label_explained")}
        return Computed({}, {"environments": environments, "topics": topics}, metrics)
