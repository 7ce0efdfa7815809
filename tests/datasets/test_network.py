from pathlib import Path

import numpy as np
import openpyxl
import pytest

from graphshift.datasets.network import UserNetwork
from graphshift.errors import UserError
from graphshift.graphs.store import GraphStore
from graphshift.study.records import SPLIT
from graphshift.tensor_files import read_tensors
from tests.projects import build_data, plan_with

NODES = "id,size,colour,kind\n1,0.5,red,a\n2,1.5,Blue,b\n3,,red,\n4,2.5,blue,a\n"
EDGES = "source,target,length,sign\n1,2,1,1\n3,2,2,-1\n2,1,1,1\n3,4,3,\n"
SETTINGS = {"nodes": "nodes.csv", "edges": "edges.csv", "predict": "node", "target": "kind", "node_features": ["*"]}
SETTINGS |= {"positive": "b", "hops": 1}


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write()


def write(nodes=NODES, edges=EDGES, encoding="utf-8"):
    Path("nodes.csv").write_bytes(nodes.encode(encoding))
    Path("edges.csv").write_bytes(edges.encode(encoding))


def graphs(**changes):
    source = UserNetwork(UserNetwork.Settings(**SETTINGS | changes))
    source.schema()
    return list(source.graphs(Path(), Path()))


def contents(found):
    return [(graph.y, graph.table[graph.table_rows].tolist(), graph.edge_index.tolist()) for graph in found]


def study_with(**changes):
    return plan_with({"datasets/motifs": {"base": "network", **SETTINGS, **changes}}).study


def test_each_labelled_node_gets_its_neighbourhood_and_no_label_is_a_feature():
    found = graphs()
    assert [(graph.y, graph.table_rows.tolist(), graph.notes["line"]) for graph in found] == [
        (0, [0, 1], 2),
        (1, [1, 0, 2], 3),
        (0, [3, 2], 5),
    ]
    assert found[0].edge_index.shape == (2, 2)  # the edge that is listed in both directions counts once
    z = 1.5**0.5  # then: whether `size` is empty, blue, red
    np.testing.assert_allclose(found[0].table, [[-z, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 1], [z, 0, 1, 0]], atol=1e-6)


def test_each_labelled_edge_gets_its_two_ends_as_roots():
    settings = {"predict": "edge", "target": "sign", "positive": None, "edge_features": ["*"], "node_features": []}
    found = graphs(**settings, directed=True, hops=0)
    assert [(graph.y, graph.table_rows.tolist()) for graph in found] == [(1, [0, 1]), (0, [2, 1]), (1, [1, 0])]
    assert found[1].edge_index.tolist() == [[0], [1]]
    np.testing.assert_allclose(found[1].edge_attr, [[0.25 / np.std([1, 2, 1, 3])]], rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace(".", ","), "utf-8-sig"),
        (lambda text: text.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (lambda text: f"Each id from source to target\n\n{text.upper()}\n,,,\n", "cp1252"),
        (lambda text: text.replace("\n3,2,", '\n3.0," 2 ",'), "utf-8"),
    ],
)
def test_a_table_saved_another_way_gives_the_same_graphs(change, encoding):
    expected = contents(graphs())
    write(change(NODES), change(EDGES), encoding)
    assert contents(graphs()) == expected


def test_one_workbook_can_hold_both_tables():
    book = openpyxl.Workbook()
    for text in (EDGES, NODES):
        sheet = book.create_sheet()
        for line in text.splitlines():
            sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save("both.xlsx")
    assert contents(graphs(nodes="both.xlsx", edges="both.xlsx")) == contents(graphs())
    book.copy_worksheet(sheet)
    book.save("both.xlsx")
    with pytest.raises(UserError, match="several sheets have the columns 'id', 'kind'"):
        graphs(nodes="both.xlsx")


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        (NODES, EDGES + "4,9,1,1\n", "edges.csv, line 6, column 'target': '9' is not in the table of nodes"),
        (NODES, EDGES + "04,1,1,1\n", "line 6, column 'source': '04' is not .* Did you mean '4'"),
        (NODES, EDGES + ",1,1,1\n", "edges.csv, line 6, column 'source' is empty"),
        (NODES, EDGES + "4,3,7,\n", "line 6, column 'length': this edge is on line 5 too, .* `directed: true`"),
        (NODES, EDGES + "4,1,1,1,1\n", "edges.csv, line 6: it has 5 cells and the header 4"),
        (NODES, "1,2\n2,3\n", "edges.csv has no column 'source'.* Set `ends:`, or give the table a header"),
        (NODES, "source,target,length\n", "edges.csv has no rows"),
        (NODES, "", "edges.csv is empty"),
        (NODES, "PAR1", "edges.csv is a Parquet file"),
        (NODES + "2,1,red,a\n", EDGES, "nodes.csv, line 6, column 'id': the node '2' is on line 3 already"),
        (NODES + "Total,4.5,,\n", EDGES, "nodes.csv, line 6: 'Total' reads as a footer"),
        (NODES + "5,big,red,a\n", EDGES, "nodes.csv, line 6, column 'size': 'big' is not a number"),
        (NODES + "".join(f"n{n},1,shade {n},a\n" for n in range(30)), EDGES, "'colour': .* too many to be categories"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(nodes, edges, message):
    write(nodes, edges)
    with pytest.raises(UserError, match=message):
        graphs(edge_features=["length"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": None}, "datasets.motifs: it needs `edges:`"),
        ({"edges": "links.csv"}, "links.csv does not exist"),
        ({"edges": "."}, "is a folder"),
        ({"target": None}, "it needs `target:`"),
        ({"target": "id"}, "'id' names nodes"),
        ({"node_features": ["kind"]}, "'kind' is the target .* Take it out of `node_features`"),
        ({"node_features": ["color"]}, "Did you mean 'colour'"),
        ({"edge_features": ["w*"]}, r"'w\*' in `edge_features` matches none of 'length', 'sign'"),
        ({"predict": "link"}, "Remove `target:`"),
        ({"predict": "link", "target": None, "split": {"by": "random"}}, "held-out links were taken out"),
    ],
)
def test_a_bad_setting_is_refused_at_planning(changes, message):
    with pytest.raises(UserError, match=message):
        study_with(**changes)


def test_the_key_follows_both_files_contents_and_not_their_paths():
    folder = study_with().datasets[0].folder
    Path("moved.csv").write_text(EDGES)
    assert study_with(edges="moved.csv").datasets[0].folder == folder
    for nodes, edges in ((NODES + "5,1,red,a\n", EDGES), (NODES, EDGES + "1,4,1,1\n")):
        write(nodes, edges)
        assert study_with().datasets[0].folder != folder


@pytest.mark.parametrize("split", [{"by": "column", "column": "part"}, {"by": "random", "test_share": 0.2}])
def test_nodes_whose_subgraphs_have_one_shape_are_split_apart(split):
    parts = ["train"] * 14 + ["val"] * 2 + ["test"] * 4
    nodes = "id,kind,part\n" + "".join(f"{node},{'ab'[node % 2]},{part}\n" for node, part in enumerate(parts))
    write(nodes, "source,target\n" + "".join(f"{node},{(node + 1) % 20}\n" for node in range(20)))
    build_data(study := study_with(node_features=[], split=split))
    store, (found, _) = GraphStore(study.datasets[0].folder), read_tensors(study.datasets[0].split_folder / SPLIT)
    assert {part: len(ids) for part, ids in found.items()} == {"train": 14, "val": 2, "test": 4}
    assert (store["table_rows"][store["node_ptr"][found["test"]]].tolist() == [16, 17, 18, 19]) == ("column" in split)
