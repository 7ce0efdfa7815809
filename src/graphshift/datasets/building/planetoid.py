"""Cora, read from the pickles of Planetoid (Yang et al., 2016) without letting them run any code of their choice."""

import hashlib
import io
import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.datasets.base import Upstream
from graphshift.errors import UserError
from graphshift.graphs.neighbourhoods import Network

CHECKSUMS = {
    "allx": "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
    "ally": "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71",
    "graph": "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
    "test.index": "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
    "tx": "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
    "ty": "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad",
}
UPSTREAM = tuple(
    Upstream(f"https://github.com/kimiyoung/planetoid/raw/master/data/ind.cora.{name}", {f"cora/ind.cora.{name}": sha})
    for name, sha in CHECKSUMS.items()
)
VOCABULARY = 1 + 1433  # word 0 is the padding


class _SparseRows:
    """Takes the place of SciPy's matrix, and only holds its arrays."""

    indices: np.ndarray
    indptr: np.ndarray


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            ("__builtin__", "list"): list,
            ("collections", "defaultdict"): defaultdict,
            ("numpy", "dtype"): np.dtype,
            ("numpy", "ndarray"): np.ndarray,
            ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],  # NumPy 2 has moved it
            ("scipy.sparse.csr", "csr_matrix"): _SparseRows,
        }
        if (module, name) not in allowed:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}")
        return allowed[module, name]


def read_cora(downloads: Path) -> tuple[Network, np.ndarray, np.ndarray]:
    """The citations with each paper's words, the papers' classes [nodes], and the papers of the public test set."""
    test = np.array(_checked_bytes(downloads, "test.index").split(), np.int64)
    allx, tx, ally, ty, cited = (_unpickled(downloads, name) for name in ("allx", "tx", "ally", "ty", "graph"))
    row_of_node = np.argsort(np.concatenate([np.arange(len(ally)), test]))  # `tx` and `ty` follow the order of `test`

    papers = [words for matrix in (allx, tx) for words in np.split(matrix.indices, matrix.indptr[1:-1])]
    table = np.zeros((len(papers), max(map(len, papers))), np.int16)
    for row, words in zip(table, papers, strict=True):
        row[: len(words)] = words + 1
    edges = np.unique([sorted((paper, other)) for paper, others in cited.items() for other in others], axis=0)
    return Network(table[row_of_node], edges), np.vstack([ally, ty]).argmax(axis=1)[row_of_node], np.sort(test)


def _checked_bytes(downloads: Path, name: str) -> bytes:
    content = (path := downloads / "cora" / f"ind.cora.{name}").read_bytes()
    if hashlib.sha256(content).hexdigest() != CHECKSUMS[name]:
        raise UserError(f"{path} has the wrong checksum, so it was not opened. Delete it and run again.")
    return content


def _unpickled(downloads: Path, name: str) -> Any:
    return _Unpickler(io.BytesIO(_checked_bytes(downloads, name)), encoding="latin1").load()
