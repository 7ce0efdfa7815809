"""What a report is made of, in plain text and free of any file format."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False
    verdict: str = ""  # `better` or `worse` than the reference
    marks: str = ""  # signs that the table's notes explain

    @property
    def signs(self) -> str:
        """All that follows the text."""
        return VERDICT_MARKS.get(self.verdict, "") + self.marks


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str | Entry]]
    notes: list[str] = field(default_factory=list)
    text_columns: int = 1  # these stand first, flush left; the others hold numbers
    wraps: bool = False  # whether a long text may take several lines

    @property
    def entries(self) -> list[list[Entry]]:
        return [[Entry(each) if isinstance(each, str) else each for each in row] for row in self.rows]

    @property
    def most_signs(self) -> list[int]:
        """For each column, so that it can leave them room and keep its digits in line."""
        rows = self.entries
        return [max((len(row[place].signs) for row in rows), default=0) for place in range(len(self.header))]


@dataclass(frozen=True)
class Chart:
    name: str  # of its files in figures/
    description: str
    svg: bytes
    pdf: bytes
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Picture:
    svg: bytes
    caption: list[str]


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str]
    charts: list[Chart] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folds: bool = False  # when there are many tables, each opens on a click
    pictures: list[Picture] = field(default_factory=list)  # small, and only on the page


VERDICT_MARKS = {"better": "▲", "worse": "▼"}
ORACLE_MARK, CAVEAT_MARK, NETWORK_MARK, UNDERFIT_MARK = "†", "‡", "§", "!"
