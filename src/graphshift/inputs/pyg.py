"""PyTorch Geometric's graphs, and a file for them that is no pickle."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.errors import UserError
from graphshift.files import Unreadable
from graphshift.graphs.store import Graph
from graphshift.inputs import limits
from graphshift.inputs.base import Rejected, listed
from graphshift.inputs.packed import PackedGraphs, checked, pointers
from graphshift.tensor_files import Arrays, read_tensors, write_tensors

CONTENT = "graphs"
_NOT_COLUMNS = ("x", "edge_index", "edge_attr", "edge_weight", "num_nodes", "graph")


def graph_from_pyg(data: Any) -> Graph:
    """The features, edges and further attributes of a `Data`, with `y` left at 0. Raises `Rejected`.

    Integer features are categories and float ones real numbers. Without `x`, each node has the one feature 1.
    """
    return checked(_converted(data))


def save_graphs(graphs: Iterable[Any], path: str | Path, overwrite: bool = False) -> None:
    """Write a PyG data set, or any iterable of `Data`, as a file that every command takes in place of a table.

    Its columns are `graph` (the number, from 1), `y`, and each other attribute that is one number or string a graph.
    """
    path = Path(path)
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists. Choose another name, or pass `overwrite=True`.")
    converted, values = [], []
    for number, data in enumerate(graphs, 1):
        try:
            converted.append(_converted(data))
        except Rejected as reason:
            raise UserError(f"Graph {number} cannot be saved: {reason}.") from None
        values.append(graph_values(data))
    if not converted:
        raise UserError(f"There are no graphs to save in {path}.")
    arrays = {
        "node_ptr": pointers([len(graph.x) for graph in converted]),
        "edge_ptr": pointers([graph.edge_index.shape[1] for graph in converted]),
        "edges": np.concatenate([graph.edge_index.T for graph in converted]),
    }
    for name in ("x", "edge_attr", "edge_weight"):
        if any(getattr(graph, name) is not None for graph in converted):
            arrays[name] = _joined(converted, name)
    # An attribute of nodes has one value in a graph of one node, so a column must have one in every graph.
    names = {name: None for each in values for name in each}
    columns = {name: cells for name in names if None not in (cells := [each.get(name, "") for each in values])}
    levels = {"node": [graph.node_notes for graph in converted]}
    levels["edge"] = [graph.edge_notes for graph in converted if graph.edge_index.size]
    others = [name for name in names if name not in columns and name != "y"]
    attributes = {name: _attribute(name, levels) for name in others}
    arrays |= {key: values for each in attributes.values() for key, values in each.items()}
    arrays["columns"] = np.frombuffer(json.dumps(columns).encode(), np.uint8)
    write_tensors(path, arrays, {"content": CONTENT, "left_out": [name for name in others if not attributes[name]]})


def open_saved(path: Path) -> PackedGraphs:
    try:
        arrays, header = read_tensors(path)
    except Unreadable:
        raise UserError(f"{path} is damaged, or is not from `save_graphs`. Save the graphs again.") from None
    if header.get("content") != CONTENT:
        raise UserError(f"{path} holds tensors, but no graphs. Write graphs with `save_graphs`.")
    columns = json.loads(arrays.pop("columns").tobytes())
    saved = PackedGraphs(path, arrays, columns)
    saved.default_target = "y" if "y" in columns else None
    if left_out := header.get("left_out"):
        saved.remarks = (
            f"Attributes that were not saved: {listed(left_out)}. To be of use, one must be a single value, or numbers "
            "of one width for each node or each edge, in every graph.",
        )
    return saved


def _attribute(name: str, levels: dict[str, list[Mapping[str, np.ndarray]]]) -> Arrays:
    """Of all graphs, as `node.NAME` or `edge.NAME`. Where both would fit, the name decides, as it does in PyG."""
    for level in ("edge", "node") if "edge" in name else ("node", "edge"):
        widths = {notes[name].shape[1] if name in notes else 0 for notes in levels[level]}
        if len(widths) == 1 and 0 not in widths:
            return {f"{level}.{name}": np.concatenate([notes[name] for notes in levels[level]])}
    return {}


def _converted(data: Any) -> Graph:
    from torch_geometric.data import Data

    if not isinstance(data, Data):
        raise Rejected(f"it is a {type(data).__name__}, not a torch_geometric.data.Data")
    if data.edge_index is None and ("adj_t" in data or "adj" in data):
        raise Rejected("its edges are a sparse matrix; give `edge_index` instead")
    edges = np.empty((2, 0), np.int64) if data.edge_index is None else _array(data.edge_index)
    if edges.size and (edges.ndim != 2 or len(edges) != 2 or edges.dtype.kind not in "iu"):
        raise Rejected(f"`edge_index` must be integers of shape [2, edges], not {edges.dtype} {list(edges.shape)}")
    edges = edges.reshape(2, -1).astype(np.int64)
    if data.x is not None:
        x = _features(data.x, "x")
    elif (nodes := data.num_nodes or 0) <= limits.NODES:
        x = np.ones((nodes, 1), np.float32)
    else:
        raise Rejected(f"the graph has {nodes:,} nodes, more than the limit of {limits.NODES:,}")
    graph = Graph(x, edges, 0)
    if data.edge_attr is not None:
        graph = replace(graph, edge_attr=_features(data.edge_attr, "edge_attr"))
    if data.edge_weight is not None:
        graph = replace(graph, edge_weight=_array(data.edge_weight).astype(np.float32).reshape(-1))
    for name in ("edge_attr", "edge_weight"):
        if (values := getattr(graph, name)) is not None and len(values) != edges.shape[1]:
            raise Rejected(f"`{name}` has {len(values)} rows for {edges.shape[1]} edges")
    others = _numeric_attributes(data)
    node_notes, edge_notes = (
        {name: values for name, values in others.items() if len(values) == rows} for rows in (len(x), edges.shape[1])
    )
    return replace(graph, node_notes=node_notes, edge_notes=edge_notes)


def _numeric_attributes(data: Any) -> Arrays:
    """Each [rows, columns]."""
    arrays = {name: _array(each) for name, each in data.items() if name not in _NOT_COLUMNS and hasattr(each, "shape")}
    return {
        name: values.reshape(len(values), -1).astype(np.float32 if values.dtype.kind == "f" else np.int64)
        for name, values in arrays.items()
        if values.ndim and values.size and values.dtype.kind in "fiub"
    }


def _features(values: Any, name: str) -> np.ndarray:
    """[rows, features]"""
    array = _array(values)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2 or not array.shape[1] or array.dtype.kind not in "fiub":
        raise Rejected(f"`{name}` must be numbers of shape [rows, features], not {array.dtype} {list(array.shape)}")
    if array.dtype.kind == "f":
        return array.astype(np.float32)
    if array.size and not 0 <= array.min() <= array.max() < limits.CATEGORIES:
        raise Rejected(
            f"`{name}` is integer, so it holds categories, which lie between 0 and the limit of "
            f"{limits.CATEGORIES - 1:,}; make it float if it holds amounts"
        )
    return array.astype(np.int16)


def _array(values: Any) -> np.ndarray:
    import torch

    if not isinstance(values, torch.Tensor):
        return np.asarray(values)
    dense = values.detach().cpu().to_dense()
    return (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy()


def _joined(graphs: list[Graph], name: str) -> np.ndarray:
    """One feature of all graphs. A graph without edges may leave an edge feature out, or give it any shape."""
    filled = {
        number: getattr(graph, name)
        for number, graph in enumerate(graphs, 1)
        if len(graph.x if name == "x" else graph.edge_index.T)
    }
    if not filled:
        return next(values for graph in graphs if (values := getattr(graph, name)) is not None)
    forms = {
        number: "none" if values is None else f"{'real' if values.dtype.kind == 'f' else 'integer'} {values.shape[1:]}"
        for number, values in filled.items()
    }
    first = next(iter(forms))
    if odd := next((number for number in forms if forms[number] != forms[first]), None):
        raise UserError(
            f"`{name}` differs between graphs: {forms[first]} in graph {first}, {forms[odd]} in graph {odd}."
        )
    return np.concatenate(list(filled.values()))


def graph_values(data: Any) -> dict[str, str | None]:
    """Each attribute as a cell, or None if it is not one value. Several targets become y_1, y_2 and so on."""
    cells: dict[str, str | None] = {}
    for name, value in sorted(data.items(), key=lambda item: item[0] != "y"):
        if name in _NOT_COLUMNS:
            continue
        cells[name] = None
        if isinstance(value, str):
            cells[name] = value
        elif isinstance(value, int | float) or hasattr(value, "shape"):
            array = _array(value)
            if array.size == 1:
                cells[name] = str(array.reshape(-1)[0])
            elif name == "y" and array.ndim == 2 and len(array) == 1:
                cells |= {f"y_{at}": str(each) for at, each in enumerate(array[0], 1)}
    return cells
