"""Lines of text, in the encodings that editors and spreadsheets write."""

import codecs
import io
from collections.abc import Iterator

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.packing import Content

# UTF-32's marks come first, because one of them begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are read as Windows-1252. Deciding byte by byte needs no second pass."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("graphshift-windows", _as_windows_text)


def encoding_of(head: bytes) -> str | None:
    """None if these first bytes are not text."""
    if marked := next((encoding for mark, encoding in _MARKS.items() if head.startswith(mark)), None):
        return marked
    if sum(head.count(code) for code in range(9)) <= 1 + len(head) // 200:  # a stray control code is no binary file
        return "utf-8-sig"
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > 0.4 * len(head) and min(even, odd) < 0.05 * len(head):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def lines(content: Content) -> Iterator[tuple[int, str]]:
    """Each line's number and its text, with its ending."""
    encoding = encoding_of(content.head()) or "utf-8-sig"
    errors = "graphshift-windows" if encoding == "utf-8-sig" else "replace"
    with content.open() as file, io.TextIOWrapper(file, encoding, errors, newline="") as text:
        for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
            if len(line) > limits.LINE_CHARACTERS:
                raise UserError(
                    f"{content.path}, line {number} is longer than the limit of {limits.LINE_CHARACTERS:,} "
                    "characters. A table needs a line for each molecule."
                )
            yield number, line.replace("\0", "")
