"""How alike fingerprints are."""

import numpy as np


class Fingerprints:
    """Known ones, held bin by bin, so that comparing another costs only as much as it has bins in use."""

    def __init__(self, counts: np.ndarray) -> None:
        """`counts` is [molecules, bins], of bytes or truth values."""
        self._by_bin = np.ascontiguousarray(counts.T).view(np.uint8)
        self._totals = counts.sum(1, dtype=np.int32)

    def similarity(self, counts: np.ndarray) -> np.ndarray:
        """sum(min(a, b)) / sum(max(a, b)) with each known one, which on bits is Tanimoto's. Empty ones are alike."""
        used, total = np.flatnonzero(counts), int(counts.sum())
        least = self._by_bin[used]
        np.minimum(least, counts[used, None], out=least)
        shared = least.sum(0, dtype=np.min_scalar_type(total))  # narrow sums are much faster
        return shared / (self._totals + total - shared) if total else (self._totals == 0).astype(float)
