"""From each graph's part to the split: limits, subsamples, and the check that it can be scored."""

from collections.abc import Callable

import numpy as np

from graphshift.errors import UserError
from graphshift.graphs.schema import PARTS
from graphshift.graphs.store import GraphStore
from graphshift.scoring.labels import is_known, known_rows, one_label
from graphshift.settings.shared import SplitSettings


def make_split(
    store: GraphStore,
    settings: SplitSettings,
    parts: np.ndarray | None = None,
    parents: Callable[[], np.ndarray] | None = None,
) -> dict[str, np.ndarray]:
    """The graphs of each part, cut down to the limits. `parts` has a position in `PARTS` for each graph; by default
    those of the source. Graphs with equal `parents` stay together."""
    limits = {"train": settings.max_train, "val": settings.max_val, "id_val": settings.max_val}
    split: dict[str, np.ndarray] = {}
    parts = store["part"] if parts is None else parts
    whole = {part: np.flatnonzero(parts == number) for number, part in enumerate(PARTS)}
    if settings.validate_on_largest:
        whole["val"] = largest(store, whole["train"], settings.validate_on_largest)
        if parents:  # a large salt stays in training with its small parent
            staying = parents()[np.setdiff1d(whole["train"], whole["val"])]
            whole["val"] = whole["val"][~np.isin(parents()[whole["val"]], staying)]
        whole["train"] = np.setdiff1d(whole["train"], whole["val"])
    for number, (part, ids) in enumerate(whole.items()):
        if len(ids) or not part.startswith("id_"):
            rng = np.random.default_rng([settings.seed, number])
            split[part] = subsample(ids, one_label(store["y"][ids]), limits.get(part, settings.max_test), rng)
    return split


def largest(store: GraphStore, ids: np.ndarray, share: float) -> np.ndarray:
    """About that share of each class's graphs, those with most nodes. Graphs of one size stay together."""
    sizes, chosen = np.diff(store["node_ptr"])[ids], np.zeros(len(ids), bool)
    classes = one_label(store["y"][ids]) if store.schema.classes else np.zeros(len(ids))
    for label in np.unique(classes):
        own = classes == label
        chosen |= own & (sizes > np.quantile(sizes[own], 1 - share, method="lower"))
    return ids[chosen]


def subsample(ids: np.ndarray, labels: np.ndarray, limit: int | None, rng: np.random.Generator) -> np.ndarray:
    """`limit` of `ids`, taken at even steps through a shuffled list sorted by label, which keeps their distribution."""
    if limit is None or limit >= len(ids):
        return ids
    by_class = ids[np.lexsort((rng.random(len(ids)), labels))]
    return np.sort(by_class[(2 * np.arange(limit) + 1) * len(ids) // (2 * limit)])


def class_counts(store: GraphStore, ids: np.ndarray) -> dict[str, int]:
    """Of the known cells, if there are several end points. Empty for regression."""
    if not store.schema.classes:
        return {}
    y = store["y"][ids]
    counts = np.bincount(y[is_known(y)], minlength=len(store.schema.classes))
    return dict(zip(store.schema.classes, counts.tolist(), strict=True))


def require_scorable(dataset: str, store: GraphStore, split: dict[str, np.ndarray], settings: SplitSettings) -> None:
    """With one class ROC-AUC is undefined and accuracy is empty, and switching the metric would hide that."""
    for part, ids in split.items():
        counts = class_counts(store, ids)
        if not len(ids):
            problem = f"is empty ({', '.join(f'{len(each)} {name}' for name, each in split.items())})"
        elif counts and sum(count > 0 for count in counts.values()) < 2:
            problem = f"has fewer than two classes ({', '.join(f'{n} of {name!r}' for name, n in counts.items())})"
        elif store.schema.endpoints and (unusable := _unusable_endpoints(store, ids, part)):
            problem = f"has too few values of {', '.join(map(repr, unusable))}"
        else:
            continue
        raise UserError(f"The {part} split of '{dataset}' {problem}, so it cannot be scored. {_way_out(settings)}")


def _unusable_endpoints(store: GraphStore, ids: np.ndarray, part: str) -> list[str]:
    """Training needs every end point. Another part needs one, because a score is the mean over those that have one."""
    y, names, least = store["y"][ids], store.schema.endpoints, 2 if store.schema.classes else 1
    unusable = [names[at] for at, rows in known_rows(y) if len(np.unique(y[rows, at])) < least]
    return unusable if part == "train" or len(unusable) == len(names) else []


def _way_out(settings: SplitSettings) -> str:
    where = "the data set's `split:` in params.yaml"
    if settings.by in (None, "source"):
        return f"Give it more graphs: see {where}."
    if settings.by == "column":
        return f"Mark more rows in column {settings.column!r}, or choose another `--split`, or change {where}."
    rule = settings.by + (f":{settings.column}" if settings.column else "")
    tries = [f"{rule},seed={settings.seed + 1}"] if settings.by in ("scaffold", "group") else []
    tries += [f"{rule},val_share=0.2,test_share=0.2", *(["random"] if settings.by != "random" else [])]
    return f"Try {' or '.join(f'`--split {each}`' for each in tries)}, or the same in {where}."
