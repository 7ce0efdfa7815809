"""What a run's stages start from: its graphs, and a record of its settings."""

import torch

from graphshift.features.attaching import graphs_with
from graphshift.features.base import Computed
from graphshift.graphs.graph_set import GraphSet
from graphshift.graphs.schema import Part
from graphshift.graphs.store import GraphStore
from graphshift.study.plan import Cell, Run
from graphshift.study.records import FEATURES, SPLIT, Record, Stage
from graphshift.tensor_files import read_tensors
from graphshift.training.hardware import was_given_a_gpu


def load_parts(cell: Cell, store: GraphStore, parts: tuple[Part, ...], device: torch.device) -> dict[Part, GraphSet]:
    """Those of `parts` that the data set has."""
    derived = {each.name: Computed(*read_tensors(each.folder / FEATURES)) for each in cell.derived}
    graphs = graphs_with(store, device, derived)
    graphs.schema = graphs.schema.model_copy(update={"metric": cell.dataset.metric})
    split, _ = read_tensors(cell.dataset.split_folder / SPLIT)
    return {part: graphs.subset(split[part]) for part in parts if part in split}


def new_record(stage: Stage, run: Run, store: GraphStore, device: torch.device) -> Record:
    cell, dataset = run.cell, run.cell.dataset
    record = Record(stage=stage, name=str(run), params=run.params)
    record.provenance |= {
        "code": cell.code,
        "data": dataset.folder.as_posix(),
        "data_checksum": store.checksum,
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "threads": torch.get_num_threads(),
        "gpu_unusable": device.type != "cuda" and was_given_a_gpu(),
    }
    return record
