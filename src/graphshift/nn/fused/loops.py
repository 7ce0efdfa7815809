"""The kernels' loops. Arrays are contiguous, and a caller hands in the outputs, because that compiles faster."""

from functools import partial

import numpy as np
from numpy import float32, ndarray

from graphshift.compiling import compiled

# Sums may be reordered, so that they vectorise. NaN must survive, because it is how a diverged run is noticed.
vectorised = partial(compiled, fastmath={"reassoc", "contract"})
ZERO = float32(0)


@vectorised
def norm_relu(x: ndarray, gain: ndarray, shift: ndarray, eps: float, moments: ndarray, out: ndarray) -> None:
    """`moments` comes as zeros, [3, width], and leaves as each column's mean, variance and 1 / deviation."""
    rows, width = x.shape
    mean, variance, scale = moments[0], moments[1], moments[2]
    for i in range(rows):
        for c in range(width):
            mean[c] += x[i, c]
    for c in range(width):
        mean[c] /= rows
    for i in range(rows):
        for c in range(width):
            centred = x[i, c] - mean[c]
            variance[c] += centred * centred
    for c in range(width):
        variance[c] /= rows
        scale[c] = 1 / np.sqrt(variance[c] + eps)
    for i in range(rows):
        for c in range(width):
            y = (x[i, c] - mean[c]) * scale[c] * gain[c] + shift[c]
            out[i, c] = ZERO if y <= ZERO else y


@vectorised
def norm_relu_back(
    grad: ndarray, x: ndarray, gain: ndarray, shift: ndarray, moments: ndarray, sums: ndarray, grad_x: ndarray
) -> None:
    """`sums` comes as zeros, [2, width], and leaves as the gradients of the gain and the shift."""
    rows, width = x.shape
    mean, scale, grad_gain, grad_shift, share = moments[0], moments[2], sums[0], sums[1], float32(1 / rows)
    for i in range(rows):
        for c in range(width):
            unit, g = (x[i, c] - mean[c]) * scale[c], grad[i, c]
            g = ZERO if unit * gain[c] + shift[c] <= ZERO else g
            grad_x[i, c] = g
            grad_gain[c] += g * unit
            grad_shift[c] += g
    for i in range(rows):
        for c in range(width):
            unit = (x[i, c] - mean[c]) * scale[c]
            grad_x[i, c] = (grad_x[i, c] - share * (grad_shift[c] + unit * grad_gain[c])) * (gain[c] * scale[c])


@vectorised
def norm_relu_within(
    bounds: ndarray, x: ndarray, gain: ndarray, shift: ndarray, eps: float, moments: ndarray, out: ndarray
) -> None:
    """`norm_relu` on the rows between each bound and the next."""
    for graph in range(len(moments)):
        start, end = bounds[graph], bounds[graph + 1]
        norm_relu(x[start:end], gain, shift, eps, moments[graph], out[start:end])


@vectorised
def norm_relu_within_back(
    bounds: ndarray,
    grad: ndarray,
    x: ndarray,
    gain: ndarray,
    shift: ndarray,
    moments: ndarray,
    sums: ndarray,
    out: ndarray,
) -> None:
    for graph in range(len(moments)):
        start, end = bounds[graph], bounds[graph + 1]
        norm_relu_back(grad[start:end], x[start:end], gain, shift, moments[graph], sums[graph], out[start:end])


@vectorised
def follow(running_mean: ndarray, running_variance: ndarray, moments: ndarray, rows: int, momentum: float) -> None:
    """BatchNorm's running statistics, of which the variance is the unbiased one."""
    for c in range(len(running_mean)):
        running_mean[c] += momentum * (moments[0, c] - running_mean[c])
        running_variance[c] += momentum * (moments[1, c] * rows / (rows - 1) - running_variance[c])


@vectorised
def leconv_mix(h: ndarray, ends: ndarray, weight: ndarray, degree: ndarray, out: ndarray) -> None:
    """`degree` comes as zeros, and `out` is [nodes, 3, width]."""
    nodes, width = h.shape
    for e in range(len(weight)):
        degree[ends[1, e]] += weight[e]
    for i in range(nodes):
        for c in range(width):
            out[i, 0, c] = h[i, c]
        for c in range(width):
            out[i, 1, c] = ZERO
        d = degree[i]
        for c in range(width):
            out[i, 2, c] = d * h[i, c]
    for e in range(len(weight)):
        j, i, w = ends[0, e], ends[1, e], weight[e]
        for c in range(width):
            out[i, 1, c] += w * h[j, c]


@vectorised
def leconv_mix_back(grad: ndarray, ends: ndarray, weight: ndarray, degree: ndarray, grad_h: ndarray) -> None:
    nodes, width = grad_h.shape
    for i in range(nodes):
        d = degree[i]
        for c in range(width):
            grad_h[i, c] = grad[i, 0, c] + d * grad[i, 2, c]
    for e in range(len(weight)):
        j, i, w = ends[0, e], ends[1, e], weight[e]
        for c in range(width):
            grad_h[j, c] += w * grad[i, 1, c]


@vectorised
def leconv_back_to_weights(
    grad: ndarray, grad_mixed: ndarray, h: ndarray, bias: ndarray, ends: ndarray, grad_weight: ndarray
) -> None:
    for e in range(len(grad_weight)):
        j, i, total = ends[0, e], ends[1, e], ZERO
        for c in range(h.shape[1]):
            total += grad_mixed[i, 1, c] * h[j, c] + grad_mixed[i, 2, c] * h[i, c]
        for c in range(grad.shape[1]):
            total += grad[i, c] * bias[0, c]
        grad_weight[e] = total


@vectorised
def add_outer(factors: ndarray, row: ndarray, out: ndarray) -> None:
    """[rows] times [1, width], added to [rows, width]."""
    for i, factor in enumerate(factors):
        for c in range(out.shape[1]):
            out[i, c] += factor * row[0, c]


@vectorised
def add_weighted_rows(factors: ndarray, rows: ndarray, out: ndarray) -> None:
    """[rows] times [rows, width], added to [1, width]."""
    for i, factor in enumerate(factors):
        for c in range(out.shape[1]):
            out[0, c] += factor * rows[i, c]


@vectorised
def message_sum(
    h: ndarray, own: ndarray, table: ndarray, weight: ndarray, ends: ndarray, kinds: ndarray, out: ndarray
) -> None:
    (nodes, width), factor = h.shape, own[0]
    for i in range(nodes):
        for c in range(width):
            out[i, c] = factor * h[i, c]
    for e in range(len(weight)):
        j, i, k, w = ends[0, e], ends[1, e], kinds[e], weight[e]
        for c in range(width):
            message = h[j, c] + table[k, c]
            out[i, c] += w * (ZERO if message <= ZERO else message)


@vectorised
def message_sum_back(grad: ndarray, inputs: tuple, ends: ndarray, kinds: ndarray, gradients: tuple) -> None:
    """The table's gradient comes as zeros."""
    (h, own, table, weight), (grad_h, grad_own, grad_table, grad_weight) = inputs, gradients
    (nodes, width), factor, total = h.shape, own[0], ZERO
    for i in range(nodes):
        for c in range(width):
            total += grad[i, c] * h[i, c]
            grad_h[i, c] = factor * grad[i, c]
    grad_own[0] = total
    for e in range(len(weight)):
        j, i, k, w, total = ends[0, e], ends[1, e], kinds[e], weight[e], ZERO
        for c in range(width):
            message, g = h[j, c] + table[k, c], grad[i, c]
            g = ZERO if message <= ZERO else g
            total += g * message
            grad_h[j, c] += w * g
            grad_table[k, c] += w * g
        grad_weight[e] = total


@vectorised
def find_kinds(attr: ndarray, most: int, kinds: ndarray, examples: ndarray) -> int:
    """Number the distinct rows of `attr`, note a row of each kind, and return their count.

    Only the first `most` kinds are recognised again, so that real-valued features cost no quadratic time.
    """
    count = 0
    for e in range(len(attr)):
        kinds[e] = count
        for k in range(min(count, most)):
            c = 0
            while c < attr.shape[1] and attr[e, c] == attr[examples[k], c]:
                c += 1
            if c == attr.shape[1]:
                kinds[e] = k
                break
        if kinds[e] == count:
            examples[count] = e
            count += 1
    return count
