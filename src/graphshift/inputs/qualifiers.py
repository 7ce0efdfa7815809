"""The columns that qualify a measurement, as in an export from ChEMBL: its relation, its unit and its type."""

import re
from collections.abc import Mapping

from graphshift.inputs.cells import clean, plain_name

RELATION = ("relation", "qualifier", "operator", "modifier", "prefix")
UNIT = ("unit", "units")
TYPE = ("type",)
BOUNDS = frozenset(("<", ">", "<=", ">=", "=<", "=>", "<<", ">>", "~", "\u2264", "\u2265", "\u2248"))

_MOLAR = {"M": 1.0, "mM": 1e-3, "uM": 1e-6, "nM": 1e-9, "pM": 1e-12, "fM": 1e-15}
_PREFIXES = {"milli": "m", "micro": "u", "nano": "n", "pico": "p", "femto": "f"}
_SPELT_MOLAR = re.compile(r"([munpf]?)(?:m|molar|mol ?/ ?l|mol[. ]l-1)")


def qualifying_column(header: list[str], target: int, words: tuple[str, ...]) -> int | None:
    """The column named with one of `words` that belongs to the target: `Standard Units` for `Standard Value`.

    One that is named after no column at all, such as a lone `relation`, belongs to any target.
    """
    names = [re.findall(r"[^\W_]+", plain_name(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))) for name in header]
    candidates = {at: _stem(name, words) for at, name in enumerate(names) if at != target and set(name) & set(words)}
    measures = {at: _stem(name, ("value", "values")) for at, name in enumerate(names) if name and at not in candidates}

    def owners(stem: list[str]) -> list[int]:
        exact = [at for at, measure in measures.items() if measure == stem]
        return exact or [at for at, measure in measures.items() if stem and measure[: len(stem)] == stem]

    own = [at for at, stem in candidates.items() if target in owners(stem)]
    free = [at for at, stem in candidates.items() if not owners(stem) and (not stem or words == RELATION)]
    return next(iter(own + free), None)


def _stem(name: list[str], words: tuple[str, ...]) -> list[str]:
    return [word for word in name if word not in words]


def relation_of(cell: str) -> str:
    """ChEMBL writes '>' with its quotes. Empty for an exact value."""
    sign = clean(cell).strip("'\" ")
    return sign if sign in BOUNDS else ""


def unit_of(cell: str) -> str:
    """One spelling for each molar unit, and any other unit as written."""
    text = clean(cell).replace("\u03bc", "u")
    short = text.lower()
    for long, prefix in _PREFIXES.items():
        short = short.replace(long, prefix)
    match = _SPELT_MOLAR.fullmatch(short)
    return f"{match[1]}M" if match else text


def unit_in(name: str) -> str:
    """The molar unit in a column's name, such as `IC50 (nM)`, or nothing."""
    return next(
        (unit for word in re.findall(r"\b[mu\u03bcnpf]?M\b", clean(name).replace("_", " ")) if (unit := unit_of(word))),
        "",
    )


def is_molar(unit: str) -> bool:
    return unit in _MOLAR


def factor(unit: str, wanted: str) -> float | None:
    """What turns an amount in `unit` into one in `wanted`, if anything does."""
    if unit.casefold() == wanted.casefold():
        return 1.0
    return _MOLAR[unit] / _MOLAR[wanted] if is_molar(unit) and is_molar(wanted) else None


def counted(counts: Mapping[str, int]) -> str:
    """Such as `'nM' (30 rows), '%' (2 rows)`."""
    commonest = sorted(counts, key=lambda text: -counts[text])[:6]
    return ", ".join(
        f"{repr(text) if text else 'none'} ({counts[text]:,} row{'s' * (counts[text] > 1)})" for text in commonest
    )
