"""The copy of a user's data that `fit` keeps in OUT/input, so that the folder can be rerun anywhere.

Users keep files of their own there too. So a file is replaced or deleted only if we wrote it and it is as we left it.
"""

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from graphshift.files import read_json, replacing, sha256_of, write_json

INPUT = Path("input")
COPIES = ".copies.json"  # the SHA-256 of each file that we wrote, by its path below OUT


def copy_input(path: Path, files: Sequence[Path], out: Path) -> Path:
    """Copy the file `path`, or the `files` of the folder `path`, and return the copy's path below `out`."""
    listed = read_json(out / COPIES)["files"] if (out / COPIES).exists() else {}
    ours = {name: checksum for name, checksum in listed.items() if _checksum(out / name) == checksum}
    checksums = {file: _checksum(file) for file in files}

    for number in count(1):
        place = INPUT / path.name if number == 1 else INPUT / f"copy-{number}" / path.name
        copies = {(place / file.name if path.is_dir() else place).as_posix(): file for file in files}
        if (out / place).resolve() == path or _is_free(out, place, ours, {n: checksums[f] for n, f in copies.items()}):
            break

    for name in ours.keys() - copies.keys():
        (out / name).unlink()
        del ours[name]
    for name, file in copies.items():
        if _checksum(out / name) != checksums[file]:
            with replacing(out / name) as draft:
                shutil.copyfile(file, draft)
            ours[name] = checksums[file]
    write_json(out / COPIES, {"files": ours})
    return place


def _is_free(out: Path, place: Path, ours: dict[str, str], wanted: dict[str, str | None]) -> bool:
    """Whether each file at or below `place` is ours, or already what we would write there."""
    if (out / place).is_dir() and place.as_posix() in wanted:
        return False
    present = (file for file in (out / place, *(out / place).rglob("*")) if file.is_file())
    names = (file.relative_to(out).as_posix() for file in present)
    return all(name in ours or wanted.get(name) == _checksum(out / name) for name in names)


def _checksum(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() else None
