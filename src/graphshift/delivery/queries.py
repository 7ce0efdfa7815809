"""What a model is asked about, and the graph that it takes for each."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from graphshift.delivery.card import Card, features_of
from graphshift.graphs.store import Graph
from graphshift.inputs.attributes import NumberColumns, Values, completed
from graphshift.inputs.base import Input, Rejected, Row
from graphshift.inputs.table import MoleculeInput


@dataclass(frozen=True)
class Query:
    subject: Any  # a SMILES, a `Graph`, an RDKit molecule to take as it is, or `Rejected`
    values: Values = field(default_factory=dict)  # of the columns that are features


@dataclass(frozen=True)
class Prepared:
    graph: Graph
    molecule: Any = None  # RDKit's


def queries_from(data: Input, card: Card) -> Callable[[Row], Query]:
    """Refuses a file that lacks a column which the model needs."""
    columns = NumberColumns(data, card.feature_columns)

    def query(row: Row) -> Query:
        try:
            if row.problem:
                raise Rejected(row.problem)
            subject = row.cells[data.smiles_column] if isinstance(data, MoleculeInput) else data.graph(row)
        except Rejected as reason:
            return Query(reason)
        return Query(subject, columns.of(row))

    return query


def prepared(query: Query, card: Card, for_a_network: bool) -> Prepared | Rejected:
    if isinstance(subject := query.subject, Rejected):
        return subject
    try:
        if isinstance(subject, Graph):
            return Prepared(_conformed(completed(subject, card.data, query.values), card))
        from graphshift.inputs.molecules import graph_of, outline_of  # a model of other graphs needs no RDKit
        from graphshift.inputs.parsing import for_predicting

        molecule = for_predicting(subject, card.data.standardise) if isinstance(subject, str) else subject
        graph = graph_of(molecule) if for_a_network else outline_of(molecule)
        return Prepared(completed(graph, card.data, query.values), molecule)
    except Rejected as reason:
        return reason


def _conformed(graph: Graph, card: Card) -> Graph:
    """With one type for each kind of feature. Raises `Rejected` if the model cannot take it."""
    if not graph.edge_index.size:  # with no edge to carry them, its edge features may have any shape
        empty = {name: _no_rows(name, kind) for name, kind in card.features.items() if name != "x"}
        graph = replace(graph, **{"edge_attr": None, "edge_weight": None} | empty)  # type: ignore[arg-type]
    if (found := features_of(graph)) != card.features:
        raise Rejected(f"its features are {_listed(found)}, and the model's are {_listed(card.features)}")
    for name, sizes in (("x", card.data.node_categories), ("edge_attr", card.data.edge_categories)):
        if sizes and (is_unknown := ((values := getattr(graph, name)) < 0) | (values >= sizes)).any():
            label = (values - card.data.label_shifts.get(name, 0))[is_unknown][0]
            raise Rejected(f"`{name}` has the category {label}, which the training graphs did not have")
    types = {name: np.float32 if kind.endswith("real") else np.int64 for name, kind in found.items()}
    return replace(graph, **{name: getattr(graph, name).astype(dtype) for name, dtype in types.items()})


def _no_rows(name: str, kind: str) -> np.ndarray:
    columns, values = kind.split()
    return np.empty((0, int(columns)) if name == "edge_attr" else 0, np.float32 if values == "real" else np.int64)


def _listed(features: dict[str, str]) -> str:
    return " and ".join(f"{kind} in `{name}`" for name, kind in features.items())
