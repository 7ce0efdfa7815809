import pytest
import yaml

import graphshift
from graphshift.modelling.input_copies import copy_input
from tests.molecules import write_molecules


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def inputs_of(out):
    return {file.relative_to(out / "input").as_posix(): file.read_text() for file in out.glob("input/**/*.*")}


def copy(file, out):
    return copy_input(file, [file], out).as_posix()


@pytest.fixture
def out(tmp_path):
    copy(written(tmp_path / "a.csv", "first"), tmp_path / "out")
    return tmp_path / "out"


def test_overwriting_a_fit_replaces_its_copy_and_spares_the_users_files(tmp_path, monkeypatch):
    monkeypatch.setattr("graphshift.modelling.fit._run_workflow", lambda out, cores: None)
    out = tmp_path / "out"
    write_molecules(tmp_path / "a.csv")
    write_molecules(tmp_path / "b.csv", count=200)
    graphshift.fit(tmp_path / "a.csv", target="y", out=out)
    own = {"notes.txt": "mine", "raw/plate.csv": "mine too", "b.csv": "another file of that name"}
    for name, text in own.items():
        written(out / "input" / name, text)

    graphshift.fit(tmp_path / "b.csv", target="y", out=out, overwrite=True)
    assert inputs_of(out) == own | {"copy-2/b.csv": (tmp_path / "b.csv").read_text()}
    assert yaml.safe_load((out / "params.yaml").read_text())["datasets"]["b-data"]["path"] == "input/copy-2/b.csv"


def test_a_newer_file_of_the_same_name_takes_the_place_of_its_copy(out, tmp_path):
    assert copy(written(tmp_path / "a.csv", "second"), out) == "input/a.csv"
    assert inputs_of(out) == {"a.csv": "second"}


@pytest.mark.parametrize("name", ["a.csv", "b.csv"])
def test_a_copy_that_the_user_edited_is_theirs(name, out, tmp_path):
    written(out / "input/a.csv", "edited")
    place = copy(written(tmp_path / name, "second"), out)
    assert inputs_of(out) == {"a.csv": "edited", place.removeprefix("input/"): "second"}


def test_a_file_that_was_fitted_where_it_lay_stays_the_users(out, tmp_path):
    assert copy(written(out / "input/mine.csv", "mine"), out) == "input/mine.csv"
    copy(written(tmp_path / "b.csv", "second"), out)
    assert inputs_of(out) == {"mine.csv": "mine", "b.csv": "second"}


def test_a_folder_without_a_list_of_copies_loses_nothing(out, tmp_path):
    (out / ".copies.json").unlink()
    copy(written(tmp_path / "a.csv", "second"), out)
    assert inputs_of(out) == {"a.csv": "first", "copy-2/a.csv": "second"}


def test_a_folders_copy_holds_no_file_of_an_earlier_one(out, tmp_path):
    edges, labels = (written(tmp_path / "TU" / name, name) for name in ("TU_A.txt", "TU_node_labels.txt"))
    copy_input(tmp_path / "TU", [edges, labels], out)
    copy_input(tmp_path / "TU", [edges], out)
    assert inputs_of(out) == {"TU/TU_A.txt": "TU_A.txt"}
