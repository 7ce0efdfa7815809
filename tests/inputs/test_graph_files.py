import zipfile

import numpy as np
import pytest
import torch
from torch_geometric.data import Data, HeteroData
from torch_geometric.io import read_tu_data

from graphshift.errors import UserError
from graphshift.graphs.graph_set import GraphSet
from graphshift.inputs import limits
from graphshift.inputs.opening import Rejected, open_input
from graphshift.inputs.pyg import graph_from_pyg, save_graphs
from tests.user_files import source_of

TU = {
    "A": "1, 2\n2, 1\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n2\n3\n3\n",
    "graph_labels": "1\n2\n1\n",
    "node_labels": "5\n2\n2\n7\n5\n",
}


def tu_folder(tmp_path, **changes):
    for table, text in (TU | changes).items():
        if text is not None:
            (tmp_path / f"X_{table}.txt").write_text(text)
    return tmp_path


def test_tu_labels_are_their_own_codes_so_any_file_agrees(tmp_path):
    data = open_input(tu_folder(tmp_path))
    graphs = [data.graph(row) for row in data.rows()]
    assert [data.header, *(row.cells for row in data.rows())] == [
        ["graph", "label"],
        ["1", "1"],
        ["2", "2"],
        ["3", "1"],
    ]
    assert [graph.x.ravel().tolist() for graph in graphs] == [[5, 2], [2], [7, 5]]
    assert [graph.edge_index.tolist() for graph in graphs] == [[[0, 1], [1, 0]], [[], []], [[0, 1], [1, 0]]]
    assert data.schema_fields() == {
        "node_categories": (8,),
        "edge_categories": (),
        "directed": False,
        "molecules": False,
    }
    assert source_of(tmp_path).schema().classes == ("1", "2")


def test_a_tu_set_may_lack_labels_and_features_and_have_one_way_edges(tmp_path):
    data = open_input(tu_folder(tmp_path, graph_labels=None, node_labels=None, A="1, 2\n"))
    assert data.header == ["graph"]
    assert [data.graph(row).x.tolist() for row in data.rows()] == [[[1], [1]], [[1]], [[1], [1]]]
    assert data.schema_fields()["directed"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 2\n\n2, 3\n"}, "X_A.txt, line 3: an edge must join nodes of one graph"),
        ({"A": "0, 1\n"}, "X_A.txt, line 1: nodes are numbered from 1 to 5"),
        ({"A": "1, 2\n2, x\n1, 2\n"}, "X_A.txt, line 2: .*'x'"),
        ({"graph_indicator": "1\n1\n2\n99999999999\n3\n"}, "indicator.txt, line 4: graphs are numbered from 1 to 3"),
        ({"graph_indicator": None}, "lacks X_graph_indicator.txt"),
        ({"node_labels": "1\n"}, "1 lines for 5 nodes"),
        ({"node_labels": "1\n1\n1\n1\n123456789\n"}, "node label 123456789.*limit"),
        ({"A": None}, "no TU data set"),
    ],
)
def test_a_broken_tu_set_is_refused_by_file_and_line(tmp_path, changes, message):
    with pytest.raises(UserError, match=message):
        open_input(tu_folder(tmp_path, **changes))


@pytest.mark.parametrize("name", ["MUTAG", "PROTEINS"])
def test_a_tu_zip_gives_the_graphs_that_pyg_reads(mirror, tmp_path, name):
    zipfile.ZipFile(path := mirror / "tu" / f"{name}.zip").extractall(tmp_path)
    theirs, slices, sizes = read_tu_data(str(tmp_path / name), name)
    ours = list(source_of(path).graphs(tmp_path, tmp_path))
    assert [graph.y for graph in ours] == theirs.y.tolist()
    one_hot = theirs.x[:, sizes["num_node_attributes"] :]
    assert np.concatenate([graph.x[:, 0] for graph in ours]).tolist() == one_hot.argmax(1).tolist()
    for number, graph in enumerate(ours):
        edges = slice(*slices["edge_index"][number : number + 2])
        order = np.lexsort(graph.edge_index[::-1])
        assert np.array_equal(graph.edge_index[:, order], theirs.edge_index[:, edges])
        if name == "MUTAG":
            assert np.array_equal(graph.edge_attr[order, 0], theirs.edge_attr[edges].argmax(1))


def pyg_graphs():
    pair = torch.tensor([[0, 1], [1, 0]])
    return [
        Data(torch.tensor([[0.5, 1]]), y=torch.tensor([0.25]), site="=a", charge=torch.tensor([1]), year=2020),
        Data(torch.eye(2), pair, torch.tensor([3, 3]), torch.tensor([-1.5]), site="b", charge=torch.tensor([0, 1])),
    ]


def test_saved_graphs_come_back_with_their_scalar_attributes_as_columns(tmp_path):
    save_graphs(pyg_graphs(), path := tmp_path / "mine.graphs")
    data = open_input(path)
    first, second = data.rows()
    assert [data.header, first.cells, second.cells] == [
        ["graph", "y", "site", "year"],
        ["1", "0.25", "=a", "2020"],
        ["2", "-1.5", "b", ""],
    ]
    saved, direct = data.graph(second), graph_from_pyg(pyg_graphs()[1])
    for graph in (saved, direct):
        assert (graph.x.tolist(), graph.edge_index.tolist()) == ([[1, 0], [0, 1]], [[0, 1], [1, 0]])
        assert graph.edge_attr.tolist() == [[3], [3]]
    schema = source_of(path).schema()
    assert (schema.metric, schema.node_categories, schema.edge_categories) == ("rmse", (), (4,))


def test_saving_refuses_to_overwrite_and_to_mix_shapes(tmp_path):
    save_graphs(pyg_graphs(), path := tmp_path / "g")
    with pytest.raises(UserError, match="overwrite=True"):
        save_graphs(pyg_graphs(), path)
    with pytest.raises(UserError, match=r"`x` differs.*graph 3"):
        save_graphs([*pyg_graphs(), Data(torch.ones(2, 5))], path, overwrite=True)
    assert len(list(open_input(path).rows())) == 2
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(UserError, match="damaged"):
        open_input(path)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (Data(torch.ones(0, 2)), "no nodes"),
        (Data(torch.tensor([[float("nan")]])), "NaN"),
        (Data(torch.ones(2, 1), torch.tensor([[0], [2]])), "outside"),
        (Data(torch.ones(2, 1), torch.tensor([[0, 1]] * 3)), r"shape \[2, edges\]"),
        (Data(torch.tensor([[-1]])), "make it float"),
        (Data(num_nodes=limits.NODES + 1), "limit"),
        (HeteroData(), "HeteroData"),
    ],
)
def test_a_graph_that_no_network_could_take_is_rejected(data, reason):
    with pytest.raises(Rejected, match=reason):
        graph_from_pyg(data)


def test_repeated_edges_loops_and_negative_labels_give_pygs_graphs(tmp_path):
    folder = tu_folder(tmp_path, A="1, 2\n2, 1\n1, 2\n4, 4\n4, 5\n5, 4\n5, 4\n", node_labels="-2\n0\n1\n-1\n0\n")
    theirs, source = read_tu_data(str(folder), "X")[0], source_of(folder)
    ours = list(source.graphs(tmp_path, tmp_path))
    assert np.hstack([graph.edge_index for graph in ours]).tolist() == theirs.edge_index.tolist()
    assert np.vstack([graph.x for graph in ours]).ravel().tolist() == theirs.x.argmax(1).tolist()
    assert source.remarks == ["Edges that are left out, as in PyG: 2 that are listed again, and 1 loops."]


def test_unused_attributes_are_named_and_an_option_uses_them(tmp_path):
    def graph(nodes):
        edges = torch.tensor([range(nodes - 1), range(1, nodes)])
        more = {"element": torch.arange(nodes) % 3, "length": torch.ones(nodes - 1) * nodes, "names": ["a"] * nodes}
        return Data(edge_index=edges, y=nodes % 2, pos=torch.zeros(nodes, 2), num_nodes=nodes, **more)

    save_graphs(map(graph, range(3, 7)), path := tmp_path / "g")
    left_out, unused = source_of(path).remarks
    assert "not saved: 'names'" in left_out
    assert "not used: 'element', 'pos', 'length'. To use one, add `--features element`" in unused
    store = source_of(path, features=["element", "length"]).write(tmp_path, tmp_path, tmp_path)
    (batch,) = GraphSet(store, torch.device("cpu")).batches(4)
    assert batch.x[:3].tolist() == [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]]
    lengths = np.repeat([3, 4, 5, 6], [2, 3, 4, 5])
    np.testing.assert_allclose(batch.edge_attr[:, 0], (lengths - lengths.mean()) / lengths.std(), atol=1e-6)
