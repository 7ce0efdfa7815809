"""k-means on the few vectors of one batch, on their own device and from torch's seed."""

import torch
from torch import Tensor

from graphshift.graphs.devices import in_host_memory
from graphshift.graphs.segments import Segments


@torch.no_grad()
def kmeans(points: Tensor, clusters: int, iterations: int = 10) -> Segments:
    """Cluster [points, width]. The first centre is a random point, and each next the point farthest from the rest."""
    centres = points[torch.randint(len(points), (1,), device=points.device)]
    for _ in range(clusters - 1):
        centres = torch.cat([centres, points[torch.cdist(points, centres).amin(1).argmax(keepdim=True)]])
    for _ in range(iterations):
        members = Segments(torch.cdist(points, centres).argmin(1), clusters)
        centres, earlier = members.mean(points).where(members.sizes.unsqueeze(1) > 0, centres), centres
        if in_host_memory(points) and torch.equal(centres, earlier):  # a GPU would have to wait for the answer
            break
    return members
