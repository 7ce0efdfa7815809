"""What a cell's text says, once the marks of typing and pasting are gone."""

import re
import unicodedata

_UNSEEN = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\u00ad\x1a"))
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
_RAISED = re.compile("[\u00b2\u00b3\u00b9\u2070-\u207b]+")
_MISSING = {"", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", "nd", "n.d.", "n/d", "?", "--", "."}
_SPREADSHEET_ERROR = re.compile(r"#(n/a|nv|div/0!|value!|ref!|name\?|num!|null!)")

_ATOM = r"\[[^\[\]\s]+\]|Cl|Br|[BCNOPSFIbcnops*]"
_SMILES = re.compile(rf"((?:{_ATOM})(?:{_ATOM}|[-=#$:/\\.()%~<>0-9])*+)(?:\s+\|.*\|)?")
_BRACKETS = re.compile(r"\[[^\]]*\]")
_RING_BOND = re.compile(r"%\(\d+\)|%\d\d|\d")


def clean(cell: str) -> str:
    if cell.isascii():
        return cell.strip(" \t\r\n\x0b\x0c\x1a")
    marked = _RAISED.sub(r"^\g<0>", cell)  # or ten squared would become 102
    return unicodedata.normalize("NFKC", marked).translate(_UNSEEN | _DASHES).strip()


def plain_name(name: str) -> str:
    """Equal for names that differ only in case and spacing."""
    return " ".join(clean(name).casefold().replace("_", " ").split())


def is_missing(cell: str) -> bool:
    text = clean(cell).casefold()
    return text in _MISSING or bool(_SPREADSHEET_ERROR.fullmatch(text))


def has_smiles_letters(cell: str) -> bool:
    """True of every SMILES, and of few words."""
    return bool(_SMILES.fullmatch(clean(cell)))


def looks_like_smiles(cell: str) -> bool:
    """Its rings and branches close too, which rules out identifiers such as C001."""
    if not (match := _SMILES.fullmatch(clean(cell))):
        return False
    outline = _BRACKETS.sub("*", match[1])
    rings = _RING_BOND.findall(outline)
    if not rings and re.search("[bcnops]", outline):  # an aromatic atom outside any ring: a word such as `no`
        return False
    closed = all(rings.count(ring) % 2 == 0 for ring in set(rings)) and not re.search(r"(?<![%\d])(\d)\1", outline)
    return closed and outline.count("(") == outline.count(")")
