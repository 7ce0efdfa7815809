"""Files that are written by rename, carry a format version, and are never pickles."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphshift.errors import UserError

FORMAT_VERSION = 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that becomes `path` on success, so that a reader never meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())  # or a node that loses power may keep the name and drop the content
        draft.replace(path)
    except OSError as error:
        if error.filename in (None, draft, str(draft)):  # a full disk names no file
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Clear what a killed process left half written."""
    for draft in folder.glob(".*.draft"):
        draft.unlink(missing_ok=True)


def users_path(path: str | os.PathLike[str]) -> Path:
    """`~/a.csv` is in the home folder, but `~a.csv` may well be a file's own name."""
    return Path(path) if os.path.lexists(path) else Path(os.path.expanduser(path))  # noqa: PTH111 (Path's would raise)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: Mapping[str, Any], indent: int | None = 1) -> None:
    write_text(path, json.dumps({"format_version": FORMAT_VERSION, **content}, indent=indent, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    try:
        return without_version(json.loads(path.read_bytes()), path)
    except FileNotFoundError:
        raise missing(path) from None
    except ValueError as error:
        raise damaged(path, str(error)) from None


def without_version(content: Any, path: Path) -> dict[str, Any]:
    """The rest of a file's header, once its format is known to be one that this release reads."""
    if not isinstance(content, dict) or not isinstance(content.get("format_version"), int):
        raise damaged(path, "it has no format version")
    version = content.pop("format_version")
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} has format version {version}, and this graphshift reads up to {FORMAT_VERSION}. "
            "Upgrade graphshift to open it."
        )
    return content


class Unreadable(UserError):
    """A file that graphshift wrote is damaged or gone. The advice suits the pipeline; `problem` is free of it."""

    def __init__(self, path: Path, state: str) -> None:
        self.problem = f"{path} is {state}."
        advice = f"Restore it with `dvc checkout --force`, or delete {path.parent} and run again to rebuild it."
        super().__init__(f"{self.problem} {advice}")


def damaged(path: Path, reason: str) -> Unreadable:
    return Unreadable(path, f"damaged ({reason})")


def missing(path: Path) -> Unreadable:
    return Unreadable(path, "missing")
