"""Decision trees as plain arrays, end to end. Node i goes to `children[i, x[feature[i]] > threshold[i]]`."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from graphshift.tensor_files import Arrays

LEAF = -1  # as a node's children
TREE_ARRAYS = ("children", "feature", "threshold", "values")


def linked(children: Sequence[np.ndarray]) -> Arrays:
    """`roots` and `children` of all trees, from each one's own [nodes, 2]."""
    sizes = np.array(list(map(len, children)))
    roots, joined = np.cumsum(sizes) - sizes, np.vstack(children)
    shifted = np.where(joined == LEAF, LEAF, joined + roots.repeat(sizes)[:, None])
    return {"roots": roots, "children": shifted.astype(np.int32)}


def mean_of_leaves(x: np.ndarray, trees: Arrays) -> list[np.ndarray]:
    """[rows, values] for each forest, of which `roots` has one a row."""
    arrays, x = [trees[name] for name in TREE_ARRAYS], np.ascontiguousarray(x)
    return [_compiled_descent()(x, roots, *arrays) for roots in np.atleast_2d(trees["roots"])]


@cache
def _compiled_descent() -> Callable[..., np.ndarray]:
    from graphshift.compiling import compiled  # only here, because planning imports every method

    return compiled(_descent, boundscheck=True)


def _descent(
    x: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    means = np.zeros((len(x), values.shape[1]))
    for root in roots:
        for row in range(len(x)):
            node = root
            while children[node, 0] > node:  # a child always follows its parent
                node = children[node, 1 if x[row, feature[node]] > threshold[node] else 0]
            for output in range(values.shape[1]):
                means[row, output] += values[node, output] / len(roots)
    return means
