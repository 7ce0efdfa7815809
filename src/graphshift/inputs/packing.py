"""A file's bytes, whether or not it is compressed. The first bytes tell how, since names are often wrong."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from graphshift.errors import UserError
from graphshift.inputs import limits

_DAMAGE = (EOFError, OSError, NotImplementedError)


@dataclass(frozen=True)
class Content:
    """A file, or one member of a zip."""

    path: Path
    member: str | None = None
    encoding: str = "utf-8"

    @property
    def suffix(self) -> str:
        """That of the unpacked file."""
        suffixes = PurePosixPath((self.member or self.path.name).lower()).suffixes
        return next((each for each in reversed(suffixes) if each not in (".gz", ".bz2", ".xz", ".zst")), "")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        from xopen import xopen  # here, because the check of a GPU runs with few packages

        with _naming_damage(self.path):
            if self.member is None:
                # Opened by its number, because xopen would trust a name.
                with (
                    self.path.open("rb") as named,
                    open(named.fileno(), "rb", closefd=False) as packed,
                    xopen(packed, "rb", threads=0) as file,
                ):
                    yield file
            else:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as file:
                    yield file

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(1 << 16)

    def check_size(self) -> None:
        """Unpack the file once, so that one too large or cut short is refused before any row is used."""
        packed = self.path.stat().st_size
        check_size(self.path, packed, packed)
        unpacked = 0
        with self.open() as file:
            while block := file.read(1 << 22):
                unpacked += len(block)
                check_size(self.path, packed, unpacked)


def zip_members(path: Path) -> list[str] | None:
    """The files in a zip, without those that a desktop adds. None if `path` is no zip."""
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return None
    with _naming_damage(path), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.flag_bits & 1 for member in members):
        raise UserError(f"{path} has a password. Unpack it first.")
    names = [member.filename for member in members]
    most = limits.WORKBOOK_BYTES if is_workbook(names) else limits.FILE_BYTES
    # zipfile never yields more than a member's stated size, so that can be trusted.
    check_size(path, path.stat().st_size, sum(member.file_size for member in members), most)
    return [name for name in names if "__MACOSX" not in name and not PurePosixPath(name).name.startswith(".")]


def is_workbook(members: list[str]) -> bool:
    return "xl/workbook.xml" in members


def check_size(path: Path, packed: int, unpacked: int, most: int | None = None) -> None:
    most = most or limits.FILE_BYTES
    if unpacked > most:
        state = "is larger" if packed == unpacked else "unpacks to more"
        raise UserError(f"{path} {state} than the limit of {most / 2**30:g} GiB. Cut it into several files.")
    if unpacked > max(limits.ANY_RATIO_BYTES, limits.PACKING_RATIO * packed):
        raise UserError(
            f"{path} unpacks to more than the limit of {limits.PACKING_RATIO} times its size. "
            "If it is real data, unpack it first."
        )


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Each unpacker has an error class of its own.
        if not (isinstance(error, _DAMAGE) or re.search("zlib|zip|lzma|zstd|isal", repr(type(error)), re.IGNORECASE)):
            raise
        raise UserError(f"{path} is damaged or cut short ({error}). Copy or save it again.") from None
