"""Hashes of values and of files, the same on every machine."""

import hashlib
import json
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def files_digest(folder: Path) -> str:
    """A hash of the exact bytes below a folder of the package."""
    content = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        if "__pycache__" not in file.parts and file.is_file():
            content.update(file.relative_to(folder).as_posix().encode() + file.read_bytes())
    return content.hexdigest()[:12]


def file_stamp(path: Path) -> str:
    """Changes when the file does, and costs no reading. Good on this machine only, so never part of a key."""
    try:
        status = path.stat()
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
