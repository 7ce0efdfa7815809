from collections import Counter
from collections.abc import Sequence

from graphshift.study.learner import Learner


class Ensemble(Learner):
    """The mean of the other methods' predictions, seed by seed. It trains nothing of its own."""

    name = "ensemble"

    class Settings(Learner.Settings):
        members: list[str] = []  # by default, every other method of the study

    @staticmethod
    def weights(is_network: Sequence[bool]) -> list[float]:
        """Networks err alike, so together they count as much as the other kinds. No weight is fitted."""
        kinds = Counter(is_network)
        return [1 / (len(kinds) * kinds[kind]) for kind in is_network]
