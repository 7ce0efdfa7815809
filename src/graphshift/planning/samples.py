"""A data set's sizes and some graphs like its own, found without building or downloading it."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from graphshift.datasets.file import File
from graphshift.datasets.spmotif import PRESETS
from graphshift.graphs.store import GraphStore
from graphshift.planning.stand_ins import SHAPES, random_store, store_of
from graphshift.study.plan import Dataset
from graphshift.study.records import find_record, record_path

SAMPLE_SIZE = 64
PARTS = ("train", "val", "test")


@dataclass(frozen=True)
class Sample:
    store: GraphStore
    sizes: dict[str, int]  # the graphs of each part, in the whole data set
    whole: int  # the graphs of its store
    description: str
    likeness: str  # equal where a step costs the same

    @property
    def store_mb(self) -> float:
        return sum(array.nbytes for array in self.store.arrays.values()) / len(self.store) * self.whole / 1e6


def is_built(dataset: Dataset) -> bool:
    return record_path(dataset.folder, "prepare").exists()


def sample_of(dataset: Dataset) -> Sample | None:
    """None where only building it would tell."""
    split = find_record(dataset.split_folder, "split")
    if shape := SHAPES.get(dataset.source):
        scale = dataset.settings.get("scale", 1)
        sizes = {part: round(scale * count) for part, count in zip(PARTS, shape.graphs, strict=True)}
        if preset := PRESETS.get(dataset.settings.get("preset", "")):
            sizes["train"] = round(scale * len(dataset.classes) * preset.train_per_class)
        store, whole, description = random_store(shape, SAMPLE_SIZE), sum(sizes.values()), "random graphs of its shape"
    elif split and is_built(dataset):
        store = GraphStore(dataset.folder)
        whole, sizes, description = len(store), {}, "its graphs"
    elif dataset.source == File.name:
        source = File(File.Settings(**dataset.settings))
        store = store_of(source.schema(), islice(source.graphs(Path(), Path()), SAMPLE_SIZE))
        whole, description = sum(1 for _ in source.input.plausible_rows()), "its first graphs"
        held_out = {part: round(whole * (dataset.split[f"{part}_share"] or 0.1)) for part in ("val", "test")}
        sizes = {"train": whole - sum(held_out.values()), **held_out}
    else:
        return None
    if split:
        sizes = {part: int(split.metrics[f"{part}_graphs"]) for part in PARTS}
    limited = {part: min(count, dataset.split[f"max_{part}"] or count) for part, count in sizes.items()}
    return Sample(store, limited, whole, description, dataset.source if shape else dataset.name)
