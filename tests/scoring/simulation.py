"""How often 95% intervals hold the truth, in made-up studies of two methods: python -m tests.scoring.simulation

A run's margin on a graph is its method's level plus normal terms. The graph's own term has sd 1, and a `World` gives
the others. A classifier is right where the margin is positive; for a regression, the margin is the error.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from graphshift.scoring.bootstrap import bootstrap
from graphshift.scoring.metrics import METRICS
from graphshift.scoring.statistics import difference, estimate, full_interval

GRAPHS = 200


@dataclass(frozen=True)
class World:
    metric: str = "accuracy"
    levels: tuple[float, float] = (1.0, 0.8)
    seed: float = 0.1  # one term for each run
    method: float = 0.4  # for each method and graph: methods fail on different graphs
    noise: float = 0.4  # for each run and graph
    group: float = 0.0  # for each method and group. The k-th of 80 groups is 1/k times as common as the first
    positives: float = 0.5
    knows_groups: bool = True

    @property
    def truths(self):
        """Each method's score on endless graphs, as the mean over endless seeds."""
        points, weights = np.polynomial.hermite_e.hermegauss(40)
        level = np.array(self.levels)[:, None] + self.seed * points
        sd = np.sqrt(1 + self.method**2 + self.noise**2 + self.group**2)
        scores = {"accuracy": ndtr(level / sd), "roc_auc": ndtr(level * 2**0.5 / sd), "rmse": np.hypot(level, sd)}
        return scores[self.metric] @ weights / weights.sum()

    def study(self, seeds, rng):
        """Labels [graphs], outputs [methods, seeds, graphs, 1] and groups [graphs]."""
        groups = np.arange(GRAPHS)
        if self.group:
            shares = 1 / np.arange(1, 81)
            groups = np.unique(rng.choice(80, GRAPHS, p=shares / shares.sum()), return_inverse=True)[1]
        margins = np.array(self.levels)[:, None, None] + rng.normal(size=GRAPHS)
        margins = margins + rng.normal(0, self.seed, (2, seeds, 1)) + rng.normal(0, self.method, (2, 1, GRAPHS))
        margins += rng.normal(0, self.noise, margins.shape) + rng.normal(0, self.group, (2, 1, GRAPHS))[..., groups]
        y = np.zeros(GRAPHS) if self.metric == "rmse" else (np.arange(GRAPHS) < self.positives * GRAPHS).astype(int)
        return y, ((2 * y - 1) * margins)[..., None], groups if self.knows_groups else np.arange(GRAPHS)


WORLDS = {
    "Accuracy; seeds and graphs both matter": World(),
    "Accuracy; seeds matter most": World(seed=0.4),
    "Accuracy; the methods are nearly twins": World(seed=0.02, method=0.1),
    "ROC-AUC near 92%, with 30 positives": World("roc_auc", (1.2, 1.1), seed=0.05, positives=0.15),
    "RMSE": World("rmse"),
    "Accuracy; uneven groups": World(group=0.5),
    "The same, resampled as single graphs": World(group=0.5, knows_groups=False),
}


def coverage(world, seeds, studies):
    """The share of intervals that hold the truth: of a mean, of a difference, then of both over the seeds alone."""
    rng, (first, second), hits = np.random.default_rng(0), world.truths, []
    for _ in range(studies):
        y, outputs, groups = world.study(seeds, rng)
        a, b = (estimate([METRICS[world.metric].compute(y, run) for run in runs]) for runs in outputs)
        resampled = bootstrap(world.metric, y, dict(zip("ab", outputs, strict=True)), groups)
        intervals = [
            (first, full_interval(a, resampled.draw("a"), is_fraction=world.metric != "rmse")),
            (first - second, difference(a, b, resampled.draw("a", "b")).interval),
            (first, a.interval),
            (first - second, difference(a, b).interval),
        ]
        hits.append([bool(ends) and ends[0] <= truth <= ends[1] for truth, ends in intervals])
    return np.mean(hits, 0)


if __name__ == "__main__":
    for title, world in WORLDS.items():
        for seeds in (3, 10):
            shares = " | ".join(f"{share:.1%}" for share in coverage(world, seeds, 2000))
            print(f"| {title} | {seeds} | {shares} |", flush=True)
