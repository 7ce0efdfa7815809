"""A table as a LaTeX document that the smallest TeX installation compiles: plain ASCII, in the default fonts."""

import re
import unicodedata
from pathlib import Path
from string import Template

from graphshift.report.document import Entry, Table

TEMPLATE = Path(__file__).parents[1] / "templates" / "table.tex"

GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon"
SYMBOLS = {
    **{character: rf"\{character}" for character in "&%#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # or a row's first is read as an option of \\
    **{character: f"${character}$" for character in "<>|"},
    **{character: rf"\texttt{{\char{ord(character)}}}" for character in '\\~^"$`'},
    **{chr(0x3B1 + n): rf"$\{name}$" for n, name in enumerate(f"{GREEK} phi chi psi omega".split()) if name != "-"},
    **{letter: rf"$\{name}$" for letter, name in {"Γ": "Gamma", "Δ": "Delta", "Σ": "Sigma", "Ω": "Omega"}.items()},
    **{letter: rf"\{name}{{}}" for letter, name in zip("ßæÆøØłŁœ", "ss ae AE o O l L oe".split(), strict=True)},  # noqa: SIM905
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "§": r"$\S$",
    "▲": r"$\blacktriangle$",
    "▼": r"$\blacktriangledown$",
    "\N{EN DASH}": r"\textendash{}",
}
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def latex_text(heading: str, warnings: list[str], table: Table, troubles: list[str]) -> str:
    rows = [" & ".join(map(_entry, row, table.most_signs)) + r" \\" for row in table.entries]
    above = [rf"\textbf{{{escape(line)}}}" for line in (heading, *warnings)] + [escape(table.title)]
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        above="\\par\n".join(above),
        alignment="l" * table.text_columns + "r" * (len(table.header) - table.text_columns),
        header=" & ".join(map(escape, table.header)),
        rows="\n".join(rows),
        below="\\par\n".join(map(escape, table.notes + troubles)),
    )


def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub("-(?=-)", "-{}", escaped)  # two hyphens would become a dash


def _character(character: str) -> str:
    if character in SYMBOLS:
        return SYMBOLS[character]
    if character.isascii() and character.isprintable():
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return rf"\{ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[U+{ord(character):04X}]}}"  # these fonts have no such letter; two names still stay two


def _entry(entry: Entry, most_signs: int) -> str:
    text = escape(entry.text)
    if entry.text[:1] in "+-[":  # a difference or an interval, whose hyphens are minus signs
        text = re.sub(r"(?<![\w-])-(?=\d)", "$-$", text)
    text = rf"\textbf{{{text}}}" if entry.bold else text
    room = 0.5 + 0.6 * most_signs
    return rf"{text}\makebox[{room:.1f}em][l]{{\,{escape(entry.signs)}}}" if most_signs else text
