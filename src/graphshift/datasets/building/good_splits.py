"""How the GOOD benchmark (Gui et al., 2022) splits real data, row for row.

Rows are sorted by a key, and those with one key are a *domain*. The splits depend on every draw of Python's `random`
with GOOD's seed, so the order of the draws is part of the recipe.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import Literal

from graphshift.graphs.schema import Column, Part

Shift = Literal["covariate", "concept", "no-shift"]
Domains = list[list[int]]  # the rows of each, in the order of the key

ENVIRONMENT = "environment"
ENVIRONMENTS = 10  # at most
SEED = 123
HELD_OUT_SHARE, CONCEPT_HELD_OUT_SHARE = 0.1, 0.15


@dataclass(frozen=True)
class Split:
    parts: dict[Part, list[int]]
    environments: dict[int, int]  # by row, but for those of val and test

    def environment_of(self, row: int, part: Part) -> int:
        return self.environments.get(row, ENVIRONMENTS + (part == "test"))


def environment_column(count: int) -> Column:
    """The training environments, and one each for the graphs of val and of test."""
    return Column(values=(*(str(number + 1) for number in range(count)), "val", "test"))


def good_splits(keys: Sequence[int], y: Sequence[int], is_descending: bool) -> dict[Shift, Split]:
    """`is_descending` makes the covariate split train on the high keys."""
    rng, ordered = random.Random(SEED), sorted(range(len(keys)), key=keys.__getitem__)
    domains = [list(rows) for _, rows in groupby(ordered, keys.__getitem__)]
    return {
        "no-shift": _at_random(len(keys), rng),
        "covariate": _covariate([rows[::-1] for rows in domains[::-1]] if is_descending else domains, rng),
        "concept": _concept(domains, y, rng),
    }


def _at_random(count: int, rng: random.Random) -> Split:
    rows, train_end, val_end = list(range(count)), int(0.6 * count), int(0.8 * count)
    rng.shuffle(rows)
    parts: dict[Part, list[int]] = {"train": rows[:train_end], "val": rows[train_end:val_end], "test": rows[val_end:]}
    return Split(parts, {row: rng.randint(0, ENVIRONMENTS - 1) for row in parts["train"]})


def _covariate(domains: Domains, rng: random.Random) -> Split:
    """Whole domains go to training, val and test in turn."""
    count = sum(map(len, domains))
    pool, val, test = _cut(domains, [int(0.8 * count), int(0.9 * count)])
    step = sum(map(len, pool)) // ENVIRONMENTS
    environments = [_rows(piece) for piece in _cut(pool, [step * number for number in range(1, ENVIRONMENTS)]) if piece]
    return _carved(environments, _rows(val), _rows(test), int(HELD_OUT_SHARE * count), rng)


def _concept(domains: Domains, y: Sequence[int], rng: random.Random) -> Split:
    """In training a high label goes with the first half of the domains. In val and test it goes with the second."""
    mean, start = fmean(y), 0
    agrees: dict[int, bool] = {}
    for rows in domains:
        agrees |= {row: (y[row] > mean) == (start < len(y) / 2) for row in rows}
        start += len(rows)
    disagrees, taken = {row: not each for row, each in agrees.items()}, []
    for bias, share, is_wanted in ((0.95, 0.3, agrees), (0.95, 0.5, disagrees), (0.9, 0.6, agrees), (0.85, 1, agrees)):
        taken.append([row for rows in domains for row in _biased_draw(rows, is_wanted, bias, share, rng)])
        gone = set(taken[-1])
        domains = [[row for row in rows if row not in gone] for rows in domains]
    (first, test, *others), val = taken, _rows(domains)
    for _ in range(2 * len(val)):  # GOOD draws these, and uses none
        rng.random()
    environments = [first, *others]
    return _carved(environments, val, test, int(CONCEPT_HELD_OUT_SHARE * len(_rows(environments))), rng)


def _biased_draw(
    rows: list[int], is_wanted: dict[int, bool], bias: float, share: float, rng: random.Random
) -> list[int]:
    """From one domain. If only wanted or only unwanted rows were drawn, its last row of the other kind joins them."""
    drawn = []
    for row in rows:
        is_offered, chance = rng.random() < share, rng.random()
        if is_offered and (chance < bias if is_wanted[row] else chance > bias):
            drawn.append(row)
    kinds = {is_wanted[row] for row in drawn}
    return drawn + [row for row in rows if is_wanted[row] not in kinds][-1:] if drawn else []


def _cut(domains: Domains, marks: list[int]) -> list[Domains]:
    """Each cut falls before the first domain that starts at its mark or later."""
    pieces: list[Domains] = [[] for _ in range(len(marks) + 1)]
    start = 0
    for rows in domains:
        pieces[sum(start >= mark for mark in marks)].append(rows)
        start += len(rows)
    return pieces


def _carved(environments: Domains, val: list[int], test: list[int], count: int, rng: random.Random) -> Split:
    """`count` random rows of the environments go to `id_val`, and as many to `id_test`."""
    rng.shuffle(pool := _rows(environments))
    train, id_val, id_test = pool[: len(pool) - 2 * count], pool[-2 * count : -count], pool[-count:]
    parts: dict[Part, list[int]] = {"train": train, "val": val, "test": test, "id_val": id_val, "id_test": id_test}
    return Split(parts, {row: number for number, rows in enumerate(environments) for row in rows})


def _rows(domains: Domains) -> list[int]:
    return [row for rows in domains for row in rows]
