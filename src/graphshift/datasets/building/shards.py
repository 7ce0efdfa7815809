"""A slow build in pieces that outlive a killed job."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from graphshift.errors import UserError
from graphshift.files import remove_drafts
from graphshift.progress import progress
from graphshift.tensor_files import Arrays, read_tensors, write_tensors

Item = TypeVar("Item")


def build_in_shards(
    items: Sequence[Item], build: Callable[[Sequence[Item]], list[Arrays]], *, folder: Path, size: int, recipe: str
) -> Iterator[Arrays]:
    """Yield each item's arrays in order, calling `build` on `size` items at a time unless `folder` has the result.

    `items` must be JSON values, and `recipe` must name whatever else decides the result: a shard of other items or
    another recipe is built anew, as is a damaged one.
    """
    remove_drafts(folder)
    with progress(total=len(items), description="Building graphs", unit="graph") as bar:
        for number, start in enumerate(range(0, len(items), size)):
            batch = items[start : start + size]
            path = folder / f"shard-{number:04d}.safetensors"
            fingerprint = zlib.crc32(json.dumps([recipe, batch]).encode())
            results = _read_shard(path, fingerprint)
            if results is None:
                results = build(batch)
                _write_shard(path, fingerprint, results)
            bar.update(len(batch))
            yield from results


def _write_shard(path: Path, fingerprint: int, results: list[Arrays]) -> None:
    arrays = {f"{row}.{name}": array for row, result in enumerate(results) for name, array in result.items()}
    write_tensors(path, arrays, {"fingerprint": fingerprint, "items": len(results)})


def _read_shard(path: Path, fingerprint: int) -> list[Arrays] | None:
    try:
        arrays, header = read_tensors(path)
    except UserError:  # missing or damaged
        return None
    if header.get("fingerprint") != fingerprint:
        return None
    results: list[Arrays] = [{} for _ in range(header["items"])]
    for key, array in arrays.items():
        row, name = key.split(".", maxsplit=1)
        results[int(row)][name] = array
    return results
