import bz2
import datetime
import gzip
import lzma
import os
import subprocess
import sys
import tracemalloc
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.opening import Rejected, open_input
from tests.user_files import as_text

ROWS = [
    ["id", "name", "SMILES", "y"],
    ["C001", "café acid", "CC(=O)O", "1,5"],
    ["C002", "2,4-x; y", "c1ccccc1O", "2,25"],
    ["C003", "=1+1", "[Na+].[Cl-]", "-3,5"],
    ["C004", "", "N", ""],
]
CLEAN = as_text(ROWS)


def opened(tmp_path, content, name="in.csv", **options):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return open_input(path, **options)


def cells_of(data):
    return [data.header, *(row.cells for row in data.rows())]


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": as_text(ROWS, ";"),
    "tabs": as_text(ROWS, "\t"),
    "bars": as_text(ROWS, "|"),
    "CRLF": as_text(ROWS, ending="\r\n"),
    "CR": as_text(ROWS, ending="\r"),
    "separator hint": "sep=;\n" + as_text(ROWS, ";"),
    "titles": "SMILES of the 2024 screen,,,\nby lab,3\n\n" + CLEAN,
    "a title that is a SMILES": "CNS\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n \n"),
    "a stray NUL": CLEAN.replace("C002", "C0\x0002"),
    "no last ending": CLEAN.rstrip("\n"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    **{module.__name__: module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)},
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    data = opened(tmp_path, FORMS[form])
    assert cells_of(data) == ROWS
    assert [len(data.graph(row).x) for row in data.rows()] == [4, 7, 2, 1]


names = st.text(st.sampled_from("ab ,;\t|\"'\né1"), max_size=8)


@given(st.lists(st.tuples(names, names), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_cell_that_the_csv_module_writes_comes_back_unchanged(tmp_path_factory, notes, separator):
    rows = [["a", "smiles", "b"], *([before, "c1ccccc1O", after] for before, after in notes)]
    assert cells_of(opened(tmp_path_factory.mktemp("t"), as_text(rows, separator))) == rows


def test_lines_are_those_of_the_file(tmp_path):
    data = opened(tmp_path, 'title\n\nsmiles,note\nCCO,"two\nlines"\n\nCCN,x\n')
    assert [(row.line, row.cells) for row in data.rows()] == [(4, ["CCO", "two\nlines"]), (7, ["CCN", "x"])]


def test_a_stray_quote_swallows_no_later_row(tmp_path):
    data = opened(tmp_path, 'name,smiles\n"5-x,CCO\nplain,CCN\n"a, b",CCC\n')
    assert cells_of(data)[1:] == [['"5-x', "CCO"], ["plain", "CCN"], ["a, b", "CCC"]]


def test_a_row_with_surplus_cells_is_rejected_and_keeps_its_text(tmp_path):
    data = opened(tmp_path, "smiles,name,y\nCCO,2,4-x,1\nCCN,short\nCCC,a,1,,\n")
    shifted, short, trailing = data.rows()
    assert [shifted.cells, short.cells, trailing.cells] == [
        ["CCO", "2", "4-x,1"],
        ["CCN", "short", ""],
        ["CCC", "a", "1"],
    ]
    with pytest.raises(Rejected, match="4 cells and the header 3"):
        data.graph(shifted)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.smi", "CCO\nCCN\n", [["smiles"], ["CCO"], ["CCN"]]),
        ("a.smi", "CCO ethyl alcohol\nCCN x\n", [["smiles", "column_2"], ["CCO", "ethyl alcohol"], ["CCN", "x"]]),
        ("a.smi", "not_a_smiles a\nCCN b\n", [["smiles", "column_2"], ["not_a_smiles", "a"], ["CCN", "b"]]),
        ("a.smi", "SMILES Name\nCCO ethyl alcohol\n", [["SMILES", "Name"], ["CCO", "ethyl alcohol"]]),
        ("a.txt", "C1CC\nCCN\nCCO\n", [["smiles"], ["C1CC"], ["CCN"], ["CCO"]]),
        ("a.csv", "smiles\nCCO\n", [["smiles"], ["CCO"]]),
        ("a.csv", "my structures\nCCO\n", [["my structures"], ["CCO"]]),
        ("a.csv", "smiles,id\nbad,1\n", [["smiles", "id"], ["bad", "1"]]),
        ("a.csv", "smiles,id\n,1\nCCO,2\n", [["smiles", "id"], ["", "1"], ["CCO", "2"]]),
        ("a.csv", "smiles,id\n", [["smiles", "id"]]),
        ("a.txt", '"smiles" "y"\n"1" "CCO" 0\n', [["", "smiles", "y"], ["1", "CCO", "0"]]),
    ],
)
def test_small_and_headless_files_lose_no_row(tmp_path, name, text, expected):
    assert cells_of(opened(tmp_path, text, name)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "id,flag,structure\nC001,N,CCCO\nC002,N,CCCN\n",
        "smiles_length,other, Smiles \n4,CCCCCC,CCCO\n4,CCCCCC,CCCN\n",
    ],
)
def test_the_smiles_column_is_found_by_name_or_else_by_content(tmp_path, text):
    assert opened(tmp_path, text).smiles_column == 2


@pytest.mark.parametrize("header", ["smiles,parent_smiles", "solute,solvent"])
def test_two_columns_of_smiles_ask_for_the_option(tmp_path, header):
    text = f"title\n{header}\nCCCO,CCCCN\n"
    with pytest.raises(UserError, match=r"line 2: .*column 1.*column 2.*--smiles COLUMN.*`smiles: COLUMN`"):
        opened(tmp_path, text)
    data = opened(tmp_path, text, smiles=header.split(",")[1].upper())
    assert len(data.graph(next(data.rows())).x) == 5


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    return tmp_path / "in.xlsx"


def test_a_workbook_gives_the_sheet_with_molecules_as_text(tmp_path):
    rows = [
        ["Screen"],
        [],
        ["smiles", "y", "day", "ok"],
        ["CCO", 1.0, datetime.date(2024, 1, 31), True],
        [],
        ["CCN", 0.25],
    ]
    data = open_input(workbook(tmp_path, notes=[["about", "this"], ["a", "b"]], data=rows))
    assert [(row.line, row.cells) for row in data.rows()] == [
        (4, ["CCO", "1", "2024-01-31", "TRUE"]),
        (6, ["CCN", "0.25", "", ""]),
    ]


def test_two_sheets_of_molecules_are_told_apart_by_a_column_or_by_name(tmp_path):
    path = workbook(tmp_path, old=[["smiles"], ["CCO"]], new=[["smiles", "y"], ["CCN", 1]])
    with pytest.raises(UserError, match=r"'old', 'new'.*--sheet"):
        open_input(path)
    with pytest.raises(UserError, match="no sheet 'nwe'"):
        open_input(path, sheet="nwe")
    assert cells_of(open_input(path, columns=["y"]))[1] == ["CCN", "1"]
    assert cells_of(open_input(path, sheet="Old"))[1] == ["CCO"]


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return tmp_path / "in.zip"


def test_a_zip_gives_its_one_table(tmp_path):
    path = zipped(tmp_path, {"d/a.csv": CLEAN, "__MACOSX/d/._a.csv": "x", "README.txt": "x"})
    assert cells_of(open_input(path)) == ROWS


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"a.csv": CLEAN, "b.csv": CLEAN}, "several files: 'a.csv', 'b.csv'"),
        ({"model/data.pkl": "x"}, "pickle.*save_graphs"),
        ({"xl/workbook.xml": "<"}, "damaged workbook"),
        ({}, "no data"),
    ],
)
def test_other_zips_are_refused_by_what_they_are(tmp_path, members, message):
    with pytest.raises(UserError, match=message):
        open_input(zipped(tmp_path, members))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "none of the columns 'a', 'b' holds SMILES"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "Save it as xlsx"),
        (bytes(range(256)) * 9, "not text"),
        (b"smiles\n" + b"C" * (limits.LINE_CHARACTERS + 1), "line 2 is longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_table_is_refused_by_name(tmp_path, content, message):
    with pytest.raises(UserError, match=rf"in\.csv.*{message}"):
        opened(tmp_path, content)


def test_files_past_the_size_limits_are_refused_on_opening(tmp_path, monkeypatch):
    (sparse := tmp_path / "big.csv").write_text(CLEAN)
    os.truncate(sparse, limits.FILE_BYTES + 1)
    with pytest.raises(UserError, match="larger than the limit of 4 GiB"):
        open_input(sparse)
    sparse.unlink()
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 10_000)
    text = "smiles\n" + "C\n" * 500_000
    with pytest.raises(UserError, match="200 times its size"):
        opened(tmp_path, gzip.compress(text.encode()))
    with pytest.raises(UserError, match="200 times its size"):
        open_input(zipped(tmp_path, {"a.csv": text}))


def test_rows_stream_in_flat_memory(tmp_path):
    data = opened(tmp_path, "smiles,note\n" + f"CCO,{'x' * 200}\n" * 10_000)
    tracemalloc.start()
    count = sum(1 for _ in data.rows())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 10_000
    assert peak < 400_000  # a fifth of the file


def test_a_schema_needs_neither_rdkit_nor_torch(tmp_path):
    (path := tmp_path / "a.csv").write_text("smiles,y\nCCO,1\nCCN,0\n")
    script = (
        "import sys; from graphshift.datasets.file import File; "
        "schema = File(File.Settings(path=sys.argv[1], target='y')).schema(); "
        "print(schema.classes, {'rdkit', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "('0', '1') set()"
