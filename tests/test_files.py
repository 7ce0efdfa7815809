import json

import numpy as np
import pytest

from graphshift import files, tensor_files
from graphshift.errors import UserError
from graphshift.files import read_json, replacing, write_json
from graphshift.tensor_files import read_tensors, write_tensors


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "a.json"
    write_json(path, {"value": 1})

    def write_half():
        with replacing(path) as draft:
            draft.write_text("{")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert read_json(path) == {"value": 1}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", ["", "{", "[]", '{"value": 1}', "\0\xff"])
def test_damaged_json_is_refused_by_name(tmp_path, content):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(UserError, match=r"a\.json is damaged"):
        read_json(tmp_path / "a.json")


def test_newer_files_are_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "a.json").write_text(json.dumps({"format_version": files.FORMAT_VERSION + 1}))
    monkeypatch.setattr(tensor_files, "FORMAT_VERSION", files.FORMAT_VERSION + 1)
    write_tensors(tmp_path / "a.safetensors", {})
    for read, name in ((read_json, "a.json"), (read_tensors, "a.safetensors")):
        with pytest.raises(UserError, match=f"{name} has format version .* Upgrade"):
            read(tmp_path / name)


def test_tensors_keep_their_shape_type_and_header(tmp_path):
    arrays = {"scalar": np.array(3.0), "transposed": np.arange(6).reshape(2, 3).T, "empty": np.zeros((0, 2), bool)}
    write_tensors(tmp_path / "a", arrays, {"note": [1, "ü"]})
    found, header = read_tensors(tmp_path / "a")
    assert header == {"note": [1, "ü"]}
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[:-3], lambda b: b[:-1] + b"\x7f", lambda b: b"", lambda b: b.replace(b"123", b"124")],
    ids=["cut", "changed value", "empty", "changed header"],
)
def test_damaged_tensors_are_refused_by_name(tmp_path, damage):
    path = tmp_path / "model.safetensors"
    write_tensors(path, {"w": np.ones(8)}, {"epoch": 123})
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=r"model\.safetensors is damaged"):
        read_tensors(path)


def test_a_full_disk_names_the_file(tmp_path):
    with pytest.raises(OSError, match="No space") as raised, replacing(tmp_path / "report.html"):
        raise OSError(28, "No space left on device")
    assert raised.value.filename == str(tmp_path / "report.html")
