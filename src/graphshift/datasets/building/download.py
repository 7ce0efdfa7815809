"""Fetch upstream files, from GRAPHSHIFT_MIRROR before the network. Only a file with the right checksum is kept."""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pooch
import requests

from graphshift.datasets.base import Upstream
from graphshift.errors import UserError
from graphshift.files import replacing, users_path

MIRROR = "GRAPHSHIFT_MIRROR"
TIMEOUT_SECONDS = 30


def fetch(upstream: Upstream, downloads: Path) -> None:
    """Put the files of `upstream` below `downloads`, unless they are there and whole."""
    absent = absent_files(upstream, downloads)
    for name, copy in absent.items():
        if copy:
            _keep(copy, downloads / name)
    if wanted := [name for name, copy in absent.items() if not copy]:
        downloads.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=downloads, suffix=".draft") as scratch:
            for name, file in _download(upstream, wanted, Path(scratch)).items():
                _keep(file, downloads / name)


def absent_files(upstream: Upstream, downloads: Path) -> dict[str, Path | None]:
    """The files that `downloads` lacks, each with its copy in the mirror if there is one."""
    absent = {name: _in_mirror(name) for name in upstream.files if not _matches(downloads / name, upstream.files[name])}
    for name, copy in absent.items():
        if copy and not _matches(copy, upstream.files[name]):
            raise UserError(f"{copy} has the wrong checksum. Replace it, or unset {MIRROR} to download it.")
    return absent


def _in_mirror(name: str) -> Path | None:
    if not (mirror := os.environ.get(MIRROR)):
        return None
    folder = users_path(mirror)
    if not folder.is_dir():
        raise UserError(f"{MIRROR} is set to {mirror}, which is not a folder. Correct it or unset it.")
    return folder / name if (folder / name).is_file() else None


def _download(upstream: Upstream, wanted: list[str], scratch: Path) -> dict[str, Path]:
    way_out = f"Run again to retry, or set {MIRROR} to a folder that holds {wanted[0]}"
    way_out += f" and its {len(wanted) - 1} sibling files." if len(wanted) > 1 else "."
    received = scratch / "received"
    try:
        pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)(upstream.url, str(received), None)
    except requests.RequestException as error:
        reason = f"status {error.response.status_code}" if error.response is not None else type(error).__name__
        raise UserError(f"Network error while downloading {upstream.url} ({reason}). {way_out}") from None
    try:
        files = {name: _extract(received, upstream, name) for name in wanted}
        if all(_matches(file, upstream.files[name]) for name, file in files.items()):
            return files
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError):
        pass  # not the archive that we expect, which is the same fault as a wrong checksum
    raise UserError(f"{upstream.url} sent content with the wrong checksum, perhaps an error page. {way_out}")


def _extract(received: Path, upstream: Upstream, name: str) -> Path:
    if upstream.zip_folder is None:
        return upstream.convert(received) if upstream.convert else received
    member = PurePosixPath(upstream.zip_folder, *PurePosixPath(name).parts[1:])
    with zipfile.ZipFile(received) as archive:
        return Path(archive.extract(str(member), received.parent / "members"))


def _matches(file: Path, checksum: str) -> bool:
    return file.is_file() and pooch.file_hash(str(file)) == checksum


def _keep(file: Path, destination: Path) -> None:
    with replacing(destination) as draft:
        shutil.copyfile(file, draft)
