"""Lines of text, in the encodings that editors and spreadsheets write."""

import io
from collections.abc import Iterator
from dataclasses import replace

from graphshift.errors import UserError
from graphshift.inputs import limits
from graphshift.inputs.base import option
from graphshift.inputs.packing import Content

# Allowed any encoding, the detector turns µM into ÁM.
DETECTED = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
SAMPLE_BYTES = 1 << 20
_NAME_IT = f"name its encoding, as in {option('encoding', 'cp1251')}"


def decoded(content: Content, encoding: str | None, wanted: str) -> Content:
    """With the given encoding, or else the one that its bytes show. `wanted` says what to give if it is no text."""
    from charset_normalizer import from_bytes  # here, because the check of a GPU runs with few packages

    if encoding is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except (LookupError, ValueError):
            raise UserError(f"{content.path}: {encoding!r} is not known. Please {_NAME_IT}.") from None
        return replace(content, encoding=encoding)
    matches = from_bytes(_sample(content), cp_isolation=DETECTED, threshold=1)
    if (best := matches.best()) is None:
        raise UserError(f"{content.path} is not text in UTF-8, UTF-16 or Windows-1252. Give {wanted}, or {_NAME_IT}.")
    # On a short file it can prefer Windows-1252, though that is hardly ever valid UTF-8 by chance.
    is_utf8 = best.encoding == "cp1252" and any("utf_8" in match.could_be_from_charset for match in matches)
    return replace(content, encoding="utf-8" if is_utf8 else best.encoding.replace("_", "-"))


def lines(content: Content) -> Iterator[tuple[int, str]]:
    """Each line's number and its text, with its ending."""
    number = 0
    with content.open() as file, io.TextIOWrapper(file, content.encoding, newline="") as text:
        try:
            for number, line in enumerate(iter(lambda: text.readline(limits.LINE_CHARACTERS + 1), ""), 1):
                if len(line) > limits.LINE_CHARACTERS:
                    raise UserError(
                        f"{content.path}, line {number} is longer than the limit of {limits.LINE_CHARACTERS:,} "
                        "characters. A table needs a line for each molecule."
                    )
                yield number, line.replace("\0", "").removeprefix("\ufeff")
        except UnicodeError:
            raise UserError(
                f"{content.path} is not {content.encoding} at or after line {number + 1}. "
                f"Save it as UTF-8, or {_NAME_IT}."
            ) from None


def _sample(content: Content) -> bytes:
    """The first block that is more than ASCII, since only that tells encodings apart."""
    with content.open() as file:
        blocks = iter(lambda: file.read(SAMPLE_BYTES), b"")
        block = next((block for block in blocks if not block.isascii()), content.head())
    while len(block) > SAMPLE_BYTES - 1024 and block[-1] > 127:  # the block may end within a letter
        block = block[:-4]
    return block
