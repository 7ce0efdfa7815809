import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from graphshift.report.document import Entry, Table
from graphshift.report.writers import latex
from graphshift.report.writers.markdown import markdown_text
from graphshift.spreadsheet import csv_text

NAMES = [
    "=1+1",
    "<b>",
    "a_b%",
    "$x$",
    "_a_",
    "*a*",
    "[a](b)",
    "a|b",
    "&amp;",
    "#{~~a~~^}",
    "\\x`y`",
    "größe-β-图ą",
    "a--b",
]
MARKS = {"a_b%": "†§!", "<b>": "!"}
AWKWARD = Table(
    "# <b> 100%",
    ["Method", "a&b"],
    [
        [name, Entry("-1.50", bold=name == "<b>", verdict="worse" if name == "a_b%" else "", marks=MARKS.get(name, ""))]
        for name in NAMES
    ],
    notes=NAMES,
)


def test_csv_disarms_formulas_and_leaves_numbers():
    values = ["=1+1", "@sum", "+a", "-a", "a=1", "-1.5", -1.5, "-1e-3", "a,b"]
    lines = csv_text([{"name": value} for value in values]).splitlines()
    assert lines == ["name", "'=1+1", "'@sum", "'+a", "'-a", "a=1", "-1.5", "-1.5", "-1e-3", '"a,b"']


def test_markdown_renders_names_as_text_and_its_columns_line_up():
    text = markdown_text("<b>", [], AWKWARD, [])
    inlines = [token for token in MarkdownIt().enable(["table", "strikethrough"]).parse(text) if token.type == "inline"]
    rendered = ["".join(child.content for child in token.children if child.type == "text") for token in inlines]
    assert rendered[:4] == ["<b>", AWKWARD.title, *AWKWARD.header]
    assert rendered[4 : 4 + 2 * len(NAMES) : 2] == rendered[-len(NAMES) :] == NAMES
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(set(map(cell_len, rows))) == 1
    assert len({cell_len(row.partition("-1.50")[0]) for row in rows[2:]}) == 1


def test_latex_spells_out_what_its_fonts_lack():
    assert latex.escape("a_b% größe β图 a--b") == r"a\_b\% gr\"{o}\ss{}e $\beta${[U+56FE]} a-{}-b"
    assert "$-$1.50" in latex.latex_text("", [], AWKWARD, [])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_to_one_page_whatever_the_names():
    every_symbol = " ".join([*latex.SYMBOLS, *(f"a{accent}" for accent in latex.ACCENTS)])
    troubles = [f"run {number}: missing" for number in range(100)]
    Path("table.tex").write_text(latex.latex_text("<b>", [every_symbol], AWKWARD, troubles), encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "table.tex"]
    compiled = subprocess.run(command, capture_output=True, text=True, check=False)
    assert compiled.returncode == 0, compiled.stdout
    assert "(1 page" in compiled.stdout
    log = Path("table.log").read_text(errors="replace")
    assert [fault for fault in ("Overfull", "Missing character") if fault in log] == []
