"""The graph of a greyscale image's superpixels, as Knyazev et al. (2019) made it for MNIST."""

from collections.abc import Iterator

import numpy as np

MAX_NODES = 75
FIRST_REQUEST = 95
COMPACTNESS = 0.25
EDGE_SCALE = (0.1 * np.pi) ** 2
MIN_EDGE_WEIGHT = 0.1


def segment(image: np.ndarray) -> np.ndarray:
    """SLIC labels from 0, [rows, columns], for the largest request of q segments that yields at most 75.

    SLIC merges segments under half of a typical size and splits those over three times it. The published graphs took
    that size as pixels / q. Today's scikit-image takes pixels / k, where k counts the seeds that fit on its grid, and
    so merges more; the factor k / q undoes that.
    """
    from skimage.segmentation import slic

    for request, seeds in _distinct_requests(image.shape):
        labels = slic(
            image,
            n_segments=request,
            compactness=COMPACTNESS,
            channel_axis=None,
            start_label=0,
            min_size_factor=0.5 * seeds / request + 1e-9,  # or rounding may take a whole limit one pixel lower
            max_size_factor=3 * seeds / request + 1e-9,
        )
        if labels.max() < MAX_NODES:
            return labels
    raise ValueError(f"no request splits this image into at most {MAX_NODES} superpixels")


def _distinct_requests(shape: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """Each q, downward, with its k. A q is left out if SLIC would get the same seeds and size limits as before."""
    from skimage.util import regular_grid

    pixels, previous = np.empty(shape), None
    for request in range(FIRST_REQUEST, 0, -1):
        seeds = pixels[regular_grid(shape, request)].size
        effect = (seeds, pixels.size // (2 * request), 3 * pixels.size // request)
        if effect != previous:
            yield request, seeds
        previous = effect


def describe(image: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each superpixel's mean intensity, and its centroid's row and column as shares of the image: [superpixels, 3]."""
    rows, columns = np.indices(image.shape)
    measures = (image, rows / image.shape[0], columns / image.shape[1])
    totals = np.stack([np.bincount(labels.ravel(), measure.ravel()) for measure in measures], axis=1)
    return totals / np.bincount(labels.ravel())[:, None]


def connect(centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Edges [2, edges] in both directions, and weights w = exp(-d / (0.1 pi)^2), wherever w > 0.1.

    As published, d is the distance between two of the `centroids` [nodes, 2], not its square.
    """
    weights = np.exp(-np.linalg.norm(centroids[:, None] - centroids[None], axis=2) / EDGE_SCALE)
    np.fill_diagonal(weights, 0)
    kept = weights > MIN_EDGE_WEIGHT
    return np.stack(np.nonzero(kept)), weights[kept]
