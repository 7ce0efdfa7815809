"""MNIST-75sp (LeCun et al., 1998; Knyazev et al., 2019), with the split and test noise of DIR (Wu et al., 2022)."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from pydantic import Field

from graphshift.datasets.base import Source, Upstream
from graphshift.datasets.building.shards import build_in_shards
from graphshift.datasets.building.superpixels import connect, describe, segment
from graphshift.datasets.building.thinning import thin
from graphshift.graphs.schema import Part, Schema
from graphshift.graphs.store import Graph
from graphshift.tensor_files import Arrays

TRAINING_IMAGES = 60_000
TEST_IMAGES = 10_000
SIDE = 28
COLOURS = 3
IMAGES_PER_SHARD = 1000
CHECKSUMS = {
    "train-images-idx3-ubyte.gz": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    "train-labels-idx1-ubyte.gz": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    "t10k-images-idx3-ubyte.gz": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1-ubyte.gz": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}


class MNIST75sp(Source):
    """Handwritten digits as graphs of at most 75 superpixels; the test graphs' colours are noisy."""

    name = "mnist75sp"
    upstream = tuple(
        Upstream(f"https://ossci-datasets.s3.amazonaws.com/mnist/{file}", {f"mnist/{file}": checksum})
        for file, checksum in CHECKSUMS.items()
    )

    class Settings(Source.Settings):
        # The standard deviation of the test graphs' noise; intensities lie between 0 and 1.
        noise: float = Field(0.4, ge=0)
        noisy_validation: bool = False  # add noise to validation too, as CVG's repository does but not its paper
        seed: int = Field(0, ge=0)  # it draws the noise and the order of the nodes; the split is fixed
        scale: float = Field(1.0, gt=0, le=1)  # the share of each part that is built

    settings: Settings

    def schema(self) -> Schema:
        return Schema(classes=tuple("0123456789"), metric="accuracy")

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        images, digits = read_mnist(downloads / "mnist")

        def find_superpixels(numbers: Sequence[int]) -> list[Arrays]:
            scaled = (images[number] / 255 for number in numbers)
            return [{"superpixels": describe(image, segment(image))} for image in scaled]

        parts = split_images()
        chosen = [(part, number) for part, numbers in parts.items() for number in thin(numbers, self.settings.scale)]
        built = build_in_shards(
            [number for _, number in chosen], find_superpixels, folder=scratch, size=IMAGES_PER_SHARD, recipe=self.name
        )
        for (part, number), arrays in zip(chosen, built, strict=True):
            # A stream for each image: its graph is then the same at every scale.
            rng = np.random.default_rng([self.settings.seed, number])
            yield self.draw_graph(arrays["superpixels"], int(digits[number]), part, rng)

    def draw_graph(self, superpixels: np.ndarray, digit: int, part: Part, rng: np.random.Generator) -> Graph:
        """`superpixels` is [nodes, 3]. The features are the intensity as red, green and blue, then row and column."""
        superpixels = rng.permutation(superpixels)  # SLIC numbers them in reading order
        colours, centroids = superpixels[:, :1].repeat(COLOURS, axis=1), superpixels[:, 1:]
        if part == "test" or (part == "val" and self.settings.noisy_validation):
            colours += self.settings.noise * rng.standard_normal(colours.shape)
        edge_index, edge_weight = connect(centroids)
        return Graph(
            x=np.hstack([colours, centroids]).astype(np.float32),
            edge_index=edge_index,
            edge_weight=edge_weight.astype(np.float32),
            y=digit,
            part=part,
        )


def read_mnist(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Images [70000, 28, 28] and digits [70000] as bytes: MNIST's training file, then its test file."""

    def read(content: str, header_bytes: int) -> np.ndarray:
        files = (folder / f"{prefix}-{content}-ubyte.gz" for prefix in ("train", "t10k"))
        return np.frombuffer(b"".join(gzip.decompress(file.read_bytes())[header_bytes:] for file in files), np.uint8)

    return read("images-idx3", 16).reshape(-1, SIDE, SIDE), read("labels-idx1", 8)


def split_images() -> dict[Part, list[int]]:
    """The image numbers of each part. The order is torch's, because that makes train and val the published ones."""
    import torch

    order = torch.randperm(TRAINING_IMAGES, generator=torch.Generator().manual_seed(0)).tolist()
    return {
        "train": order[:20_000],
        "val": order[-5_000:],
        "test": list(range(TRAINING_IMAGES, TRAINING_IMAGES + TEST_IMAGES)),
        "id_test": order[20_000:25_000],
    }
