"""Files as users save them read like clean ones, and no damage ends in a traceback."""

import contextlib
import csv
import gzip
import io
import random
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from graphshift.errors import UserError
from graphshift.inputs.dates import read_dates
from graphshift.inputs.opening import Rejected, open_input
from graphshift.modelling.audit import audit
from graphshift.modelling.audit_text import describe
from tests.inputs.test_graph_files import TU, tu_folder
from tests.user_files import as_text, molecules, source_of

NAMES = ["aspirin", "5 µM stock", 'the "old" lot', "a,b;c", "two\nlines", "Müller's", "=1+1", "", "x\ty"]


def cells_of(path, **options):
    data = open_input(path, **options)
    return [data.header, *(row.cells for row in data.rows())]


@settings(max_examples=150)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=3, max_size=8),
    order=st.permutations(range(3)),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from([[], [[]], [["Screen of May"], []]]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_a_table_in_any_dialect_gives_the_same_rows(
    tmp_path_factory, names, order, separator, quoting, ending, encoding, above, pack
):
    rows = [["name", "smiles", "y"], *zip(names, molecules(len(names)), map(str, range(len(names))), strict=True)]
    rows = [[row[at] for at in order] for row in rows]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows([*above, *rows[:2], [], *rows[2:], ["", "", ""]])
    (path := tmp_path_factory.getbasetemp() / "dialect.csv").write_bytes(pack(text.getvalue().encode(encoding)))
    assert cells_of(path) == rows


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "\u044d\u0442\u0430\u043d\u043e\u043b"), ("shift_jis", "酢酸")]
)
def test_another_encoding_is_read_when_named_and_a_guess_is_told(tmp_path, encoding, name):
    (path := tmp_path / "a.csv").write_bytes(f"name,smiles,y\n{name},CCO,1\nb,CCN,0\n".encode(encoding))
    assert cells_of(path, encoding=encoding)[1][0] == name
    try:
        said = describe(audit(source_of(path, target="y")))
    except UserError as error:
        said = str(error)
    assert "Windows-1252" in said
    assert "--encoding" in said
    with pytest.raises(UserError, match="'klingon' is not known"):
        open_input(path, encoding="klingon")


def test_an_extension_stays_with_its_smiles(tmp_path):
    (path := tmp_path / "a.smi").write_text("smiles id y\nCCO a 1\nC[C@H](O)CC |&1:1| b 0\n")
    assert cells_of(path)[2] == ["C[C@H](O)CC |&1:1|", "b", "0"]


def test_a_table_without_a_header_loses_no_row(tmp_path):
    (path := tmp_path / "a.csv").write_text("p,\nq,n/a\nr,CCCO\ns,CCN\n")
    assert [cells[0] for cells in cells_of(path)[1:]] == list("pqrs")


def molfile(smiles):
    return Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))


@pytest.mark.parametrize("name", ["a.csv", "a.sdf", "a"])
def test_a_table_that_holds_molfiles_is_a_table(tmp_path, name):
    rows = [["smiles", "structure"], *([each, molfile(each)] for each in molecules(4))]
    (path := tmp_path / name).write_text(as_text(rows))
    assert cells_of(path) == rows


def test_no_record_of_an_sdf_file_vanishes(tmp_path):
    spaced, broken = molfile("CCS").replace("M  END", "\nM  END"), molfile("CCF").replace("  1  2  1", "  1  9  1")
    (path := tmp_path / "a.sdf").write_text(f"{molfile('CCO')}{molfile('CCN')}$$$$\n{spaced}$$$$\n{broken}$$$$\n")
    *whole, refused = open_input(path).rows()
    assert [row.cells[1] for row in whole] == ["CCO", "CCN", "CCS"]
    start = path.read_text().removesuffix(f"{broken}$$$$\n").count("\n") + 1
    assert f"starts on line {start}: " in refused.problem
    assert "no reason" not in refused.problem


@pytest.mark.parametrize("form", ["%m.%Y", "%-m.%Y", "%m/%Y", "%Y-%m", "%b %Y", "%Y%m%d", "%d%m%Y", "%d %B %Y"])
def test_months_and_packed_dates_keep_their_order(form):
    cells = [day.strftime(form) for day in (date(2021, 9, 30), date(2022, 11, 14), date(2023, 1, 15), date(2023, 2, 1))]
    days = read_dates(cells, str)
    assert all(days[earlier] < days[later] for earlier, later in pairwise(cells))


def test_two_digit_years_in_doubt_stop_until_their_order_is_given():
    cells = ["22-11-24", "23-01-15"]
    with pytest.raises(UserError, match="date_order=ymd"):
        read_dates(cells, str)
    assert list(read_dates(cells, str, "ymd").values()) == [
        date(2022, 11, 24).toordinal(),
        date(2023, 1, 15).toordinal(),
    ]


SPLINTERS = [*(bytes([each]) for each in b'\0\n\r",;\t |<>-9e\xff'), b"$$$$\n", b"M  END\n", b"V3000", b"9" * 30]


def damaged(content, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 5, 60, len(content)])
        content = content[:start] + rng.choice([b"", *SPLINTERS, content[:start][-80:]]) + content[end:]
    return content


@pytest.mark.parametrize("name", ["a.csv", "a.smi", "a.sdf", "a.csv.gz", *(f"X_{table}.txt" for table in TU)])
def test_a_damaged_file_ends_in_a_result_or_a_message(tmp_path, name):
    rows = [[each, f"{at}.5", "'='", "nM", f"{at + 9}/1/2020"] for at, each in enumerate(molecules(6))]
    rows.insert(0, ["smiles", "label", "relation", "units", "day"])
    records = (f"{molfile(row[0])}> <label>\n{row[1]}\n\n> <day>\n{row[4]}\n\n$$$$\n" for row in rows[1:])
    texts = {"a.csv": as_text(rows), "a.smi": as_text(rows, " "), "a.sdf": "".join(records)}
    contents = {name: text.encode() for name, text in (texts | {f"X_{k}.txt": v for k, v in TU.items()}).items()}
    contents["a.csv.gz"] = gzip.compress(contents["a.csv"], mtime=0)
    path, split = (tmp_path / name, {"by": "date", "column": "day"}) if name[0] == "a" else (tu_folder(tmp_path), {})
    rng, results = random.Random(0), 0
    for content in (contents[name], *(damaged(contents[name], rng) for _ in range(60))):
        (tmp_path / name).write_bytes(content)
        with contextlib.suppress(UserError):
            results += bool(describe(audit(source_of(path, target="label"), split)))
    assert 0 < results < 61


@given(st.text("0123456789-./: TJanMay,", max_size=14))
def test_any_text_is_a_date_or_is_refused(cell):
    with contextlib.suppress(UserError):
        assert set(read_dates([cell, "2020-01-31"], str)) == {cell, "2020-01-31"}


def test_a_rejection_survives_the_way_back_from_a_worker(tmp_path, monkeypatch):
    monkeypatch.setattr("graphshift.inputs.table.ROWS_AT_ONCE", 2)
    (path := tmp_path / "a.smi").write_text("CCO\nCCN\nCCC\nC1CC\nCCS\n")
    parsed = list(open_input(path).parsed("cleanup"))
    assert [row.structure and row.structure.smiles for row, _ in parsed] == ["CCO", "CCN", "CCC", None, "CCS"]
    assert isinstance(parsed[3][1], Rejected)
    assert "unclosed ring" in str(parsed[3][1])
