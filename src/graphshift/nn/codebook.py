"""Vector quantisation with codes that follow their vectors (van den Oord et al., 2017, appendix A.1)."""

import torch
from torch import Tensor, nn

from graphshift.graphs.segments import Segments


class Codebook(nn.Module):
    """A code is the moving sum of the vectors that chose it, over their moving count. No gradient moves it."""

    codes: Tensor  # [size, width]
    counts: Tensor  # [size]

    def __init__(self, size: int, width: int, decay: float) -> None:
        super().__init__()
        self.decay = decay
        self.register_buffer("codes", torch.randn(size, width))
        self.register_buffer("counts", torch.zeros(size))

    @torch.no_grad()
    def nearest(self, vectors: Tensor) -> Segments:
        """[rows, width], grouped by their nearest code."""
        distances = torch.addmm(self.codes.square().sum(1), vectors, self.codes.T, alpha=-2)  # but for |vector|^2
        return Segments(distances.min(1).indices, len(self.codes))

    @torch.no_grad()
    def follow(self, vectors: Tensor, members: Segments) -> None:
        """Sums are not kept, because those of an unused code would decay to 0 / 0."""
        self.counts = torch.lerp(members.sizes.to(self.counts.dtype), self.counts, self.decay)
        pull = members.sum(vectors - members.spread(self.codes))
        self.codes = self.codes + (1 - self.decay) * pull / self.counts.clamp(min=1e-12).unsqueeze(1)
