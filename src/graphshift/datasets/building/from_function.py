"""A data set that is a user's function: it returns PyG graphs, part by part."""

import inspect
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, get_args

import numpy as np
import torch
from pydantic import create_model

from graphshift.datasets.base import Source
from graphshift.errors import UserError, suggest
from graphshift.files import sha256_of
from graphshift.graphs.schema import PARTS, Column, MetricName, Schema
from graphshift.graphs.store import Graph
from graphshift.inputs.base import Rejected
from graphshift.inputs.pyg import graph_from_pyg
from graphshift.scoring.labels import GAP
from graphshift.study.plugins import place_of, told_as_line

Function = Callable[..., Mapping[str, Iterable[Any]]]
FEATURES = ("x", "edge_attr", "edge_weight")


def dataset(
    *,
    classes: Sequence[str] = (),
    endpoints: Sequence[str] = (),
    environments: Sequence[str] = (),
    metric: MetricName | None = None,
    files: Sequence[str | Path] = (),
) -> Callable[[Function], type[Source]]:
    """Make a data set of a function that returns `{"train": graphs, "val": graphs, "test": graphs}`.

    Its name is the function's, with hyphens for underscores, and its settings are the function's arguments.

    classes : the names of the classes that `y` numbers from 0. Without them, `y` is a regression's target.
    endpoints : the names of several targets, each of two classes or each a number. `y` then has NaN in a gap.
    environments : attributes with one value for each graph. Methods may train on them, and the report scores each.
    metric : by default `roc_auc` for two classes, `accuracy` for more, and `rmse` for a regression.
    files : the files that the function reads. An edit to one builds the data set again.
    """
    if any(isinstance(each, str | Path) for each in (classes, endpoints, environments, files)):
        raise TypeError('each of `classes`, `endpoints`, `environments` and `files` is a list, as in ["a", "b"]')
    if len(classes) == 1 or (endpoints[1:] and len(classes) > 2):
        raise ValueError("give two or more `classes`, exactly two with several `endpoints`, or none for a regression")
    if metric not in (None, *get_args(MetricName)):
        raise ValueError(f"there is no metric '{metric}'. {suggest(metric, get_args(MetricName))}")
    declared = Schema(
        classes=tuple(map(str, classes)),
        metric=metric or ("roc_auc" if len(classes) == 2 else "accuracy" if classes else "rmse"),
        endpoints=tuple(endpoints) if endpoints[1:] else (),
        columns={name: Column(values=("",)) for name in environments},  # the graphs will tell the values
    )

    def source_of(function: Function) -> type[Source]:
        own: dict[str, Any] = {"__module__": function.__module__, "__doc__": function.__doc__}
        own |= {"function": staticmethod(function), "declared": declared, "files": list(map(Path, files))}
        own |= {"name": function.__name__.replace("_", "-"), "Settings": _settings_of(function)}
        return type(function.__name__, (FunctionSource,), own)

    return source_of


def _settings_of(function: Function) -> type:
    fields: dict[str, Any] = {}
    for name, argument in inspect.signature(function, eval_str=True).parameters.items():
        if argument.default is argument.empty or name in ("base", "split", "metric", "grid"):
            raise TypeError(
                f"`{name}` becomes a setting, so it needs a default, and a name that params.yaml leaves free"
            )
        kind = argument.annotation if argument.annotation is not argument.empty else Any
        fields[name] = kind, argument.default
    return create_model("Settings", __base__=Source.Settings, __module__=function.__module__, **fields)


class FunctionSource(Source):
    function: ClassVar[Function]
    declared: ClassVar[Schema]
    files: ClassVar[list[Path]]

    def schema(self) -> Schema:
        """As far as planning needs it, which must not wait for the graphs."""
        return self.declared

    def input_files(self) -> list[Path]:
        return self.files

    def identity(self) -> Any:
        if absent := [file for file in self.files if not file.is_file()]:
            raise UserError(f"{place_of(type(self))} lists the file {absent[0]}, which does not exist.")
        return [self.settings.model_dump(mode="json"), *map(sha256_of, self.files)]

    def graphs(self, downloads: Path, scratch: Path) -> Iterator[Graph]:
        return self.build(downloads, scratch)[1]

    def build(self, downloads: Path, scratch: Path) -> tuple[Schema, Iterator[Graph]]:
        found: dict[str, tuple[Graph, dict[str, str]]] = {}
        for part, items in self._parts().items():
            for number, data in enumerate(items):
                where = f"graph {number} of '{part}'"
                try:
                    found[where] = replace(self._graph(data), part=part), self._environments(data)
                except Rejected as reason:
                    raise UserError(f"{place_of(type(self))}: {where} cannot be used: {reason}.") from None
        graphs = self._alike({where: graph for where, (graph, _) in found.items()})
        cells = [each for _, each in found.values()]
        values = {name: tuple(sorted({each[name] for each in cells})) for name in self.declared.columns}
        codes = {name: {value: code for code, value in enumerate(each)} for name, each in values.items()}
        completed = {
            "node_categories": _categories([graph.x for graph in graphs]),
            "edge_categories": _categories([graph.edge_attr for graph in graphs]),
            "directed": not all(map(_is_undirected, graphs)),
            "columns": {name: Column(values=each) for name, each in values.items()},
        }
        return self.declared.model_copy(update=completed), (
            replace(graph, columns={name: codes[name][cell] for name, cell in own.items()})
            for graph, own in zip(graphs, cells, strict=True)
        )

    def _parts(self) -> dict[Any, list[Any]]:
        for seed in (random.seed, np.random.seed, torch.manual_seed):  # so that every machine builds the same graphs
            seed(0)
        with told_as_line():
            parts = type(self).function(**dict(self.settings))
            if not isinstance(parts, Mapping) or not {*PARTS[:3]} <= set(parts) <= {*PARTS}:
                wanted = "must return a dict with the keys train, val and test, and perhaps id_val and id_test"
                given = f"the keys {list(parts)}" if isinstance(parts, Mapping) else f"a {type(parts).__name__}"
                raise UserError(f"{place_of(type(self))} {wanted}. It returned {given}.")
            lists = {part: list(graphs) for part, graphs in parts.items()}
        if empty := [part for part, graphs in lists.items() if not graphs]:
            raise UserError(f"{place_of(type(self))} returned no graphs for '{empty[0]}'.")
        return lists

    def _graph(self, data: Any) -> Graph:
        graph = replace(graph_from_pyg(data), y=self._label(data))
        if "edge_mask" not in data:
            return graph
        if len(mask := np.asarray(data.edge_mask).reshape(-1)) != graph.edge_index.shape[1]:
            raise Rejected(f"`edge_mask` has {len(mask)} values for {graph.edge_index.shape[1]} edges")
        return replace(graph, edge_notes={"motif": mask > 0.5})

    def _label(self, data: Any) -> Any:
        classes, count = len(self.declared.classes), len(self.declared.endpoints) or 1
        y = np.asarray([] if data.y is None else data.y, np.float64).reshape(-1)
        if len(y) != count:
            raise Rejected(f"`y` has {len(y)} values, and must have {count}. Several need a name each in `endpoints`")
        known = y if count == 1 else y[~np.isnan(y)]
        if not np.isfinite(known).all():
            raise Rejected("`y` is not finite")
        if classes and not np.isin(known, range(classes)).all():
            raise Rejected(f"`y` is {y.tolist()}, and the {classes} `classes` are numbered from 0. A gap is NaN")
        y = np.nan_to_num(y, nan=GAP).astype(np.int64) if classes else y
        return y if count > 1 else y.item()

    def _environments(self, data: Any) -> dict[str, str]:
        for name in self.declared.columns:
            if name not in data or np.size(np.asarray(data[name])) != 1:
                raise Rejected(f"it must have one value of the environment `{name}`")
        return {name: str(np.asarray(data[name]).item()) for name in self.declared.columns}

    def _alike(self, graphs: dict[str, Graph]) -> list[Graph]:
        """All with the features of the first that has an edge. A graph without edges may leave those of edges out."""
        first, model = next((each for each in graphs.items() if each[1].edge_index.size), next(iter(graphs.items())))
        no_rows = {name: values[:0] for name in FEATURES[1:] if (values := getattr(model, name)) is not None}
        no_rows |= {"edge_notes": {name: values[:0] for name, values in model.edge_notes.items()}}
        filled = {where: each if each.edge_index.size else replace(each, **no_rows) for where, each in graphs.items()}
        for where, graph in filled.items():
            if _form(graph) != _form(model):
                raise UserError(f"{place_of(type(self))}: {where} has {_form(graph)}, but {first} has {_form(model)}.")
        return list(filled.values())


def _form(graph: Graph) -> str:
    features = {name: values for name in FEATURES if (values := getattr(graph, name)) is not None}
    forms = [
        f"`{name}` of {int(np.prod(values.shape[1:]))} {'real' if values.dtype.kind == 'f' else 'integer'} columns"
        for name, values in features.items()
    ]
    return " and ".join(forms + ["an `edge_mask`"] * bool(graph.edge_notes))


def _categories(features: list[Any]) -> tuple[int, ...]:
    if features[0] is None or features[0].dtype.kind == "f":
        return ()
    return tuple((np.concatenate(features).max(axis=0, initial=0) + 1).tolist())


def _is_undirected(graph: Graph) -> bool:
    senders, receivers = graph.edge_index
    return np.array_equal(np.sort(senders * len(graph.x) + receivers), np.sort(receivers * len(graph.x) + senders))
