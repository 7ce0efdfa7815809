"""Open any input that graphshift reads."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from graphshift.errors import UserError
from graphshift.inputs.base import Input, Rejected, Row, listed, option
from graphshift.inputs.delimited import open_delimited
from graphshift.inputs.packing import Content, is_workbook, zip_members
from graphshift.inputs.pyg import open_saved
from graphshift.inputs.sdf import Sdf, is_sdf
from graphshift.inputs.text import decoded
from graphshift.inputs.tu import EDGES_SUFFIX, TuDataset
from graphshift.inputs.workbook import open_workbook

__all__ = ["Input", "Rejected", "Row", "open_input"]

_PICKLE = "a pickle, which could run code when opened. Load it yourself and write it with `save_graphs`"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel workbook, or one with a password. Save it as xlsx or CSV",
    b"PAR1": "a Parquet file. Save it as CSV",
    b"%PDF": "a PDF. Save the table as CSV or xlsx",
    **{b"\x80%c" % protocol: _PICKLE for protocol in range(2, 6)},
}


def open_input(
    path: Path,
    smiles: str | None = None,
    sheet: str | None = None,
    columns: Sequence[str] = (),
    encoding: str | None = None,
) -> Input:
    """`columns` are names that the caller will ask for. They help to find the header and sheet, and may be absent."""
    require_path(path)
    try:
        members = None if path.is_dir() else zip_members(path)
        if members and is_workbook(members):
            return open_workbook(path, smiles, sheet, columns)
        opened = _open_without_sheets(path, members, smiles, columns, encoding)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    if sheet is not None:
        raise UserError(f"{path} is not a workbook. Leave out {option('sheet', sheet)}.")
    if smiles is not None and not opened.molecules:
        raise UserError(f"{path} holds graphs, not SMILES. Leave out {option('smiles', smiles)}.")
    return opened


def _open_without_sheets(
    path: Path, members: list[str] | None, smiles: str | None, columns: Sequence[str], encoding: str | None
) -> Input:
    if path.is_dir() or any(member.endswith(EDGES_SUFFIX) for member in members or ()):
        return TuDataset(path, members, encoding)
    content = Content(path, None if members is None else only_member(path, members))
    content.check_size()
    head = content.head()
    if head[8:10] == b'{"' and head[4:8] == bytes(4):  # safetensors: the header's length, then the header
        return open_saved(path)
    content = text_content(content, encoding, "a table (CSV, TSV, xlsx), an SDF file or a TU data set")
    return Sdf(content, smiles) if is_sdf(content) else open_delimited(content, smiles, columns)


def require_path(path: Path) -> None:
    if not path.exists():
        raise UserError(f"{path} does not exist." + ("" if path.is_absolute() else f" It was sought in {Path.cwd()}."))
    if not (path.is_file() or path.is_dir()):
        raise UserError(f"{path} is a pipe or a device, and an input is read more than once. Save it as a file.")


def text_content(content: Content, encoding: str | None, wanted: str) -> Content:
    """Refuses a file that is not text. `wanted` says what to give instead."""
    head = content.head()
    for magic, what in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise UserError(f"{content.path} is {what}.")
    return decoded(content, encoding, wanted)


def only_member(path: Path, members: list[str]) -> str:
    if any(member.endswith("data.pkl") for member in members):
        raise UserError(f"{path} is {_PICKLE}.")
    if "content.xml" in members or "xl/workbook.bin" in members:
        raise UserError(f"{path} is a spreadsheet, but not xlsx. Save it as xlsx or CSV.")
    data = [each for each in members if not PurePosixPath(each).name.lower().startswith(("readme", "licen"))]
    if len(data) != 1:
        holds = f"several files: {listed(data)}. Unpack it and name one" if data else "no data"
        raise UserError(f"{path} holds {holds}.")
    return data[0]
