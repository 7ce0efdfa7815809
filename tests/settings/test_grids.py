import pytest

from graphshift.errors import UserError
from tests.projects import plan_with


def cells_of(entry, name="sweep", **more):
    return plan_with({f"methods/{name}": entry, "studies/tiny/methods": [name], **more}).study.cells


@pytest.mark.parametrize("rates", [{"training": {"lr": [0.5, 2]}}, {"training.lr": [0.5, 2]}])
def test_a_grid_equals_its_variants_written_out(rates):
    written = {
        f"sweep-penalty={penalty}-lr={lr}": {"base": "vrex", "groups": 3, "penalty": penalty, "training": {"lr": lr}}
        for penalty in (0.01, 1)
        for lr in (0.5, 2)
    }
    expected = plan_with({"methods": written, "studies/tiny/methods": list(written)}).study.cells
    assert cells_of({"base": "vrex", "groups": 3, "grid": {"penalty": [0.01, 1], **rates}}) == expected


def test_a_built_in_method_can_have_a_grid_which_its_variants_do_not_inherit():
    entry = {"grid": {"penalty": [2, 3]}, "names": "vrex{penalty}"}
    cells = cells_of(entry, "vrex", **{"studies/tiny/methods": ["vrex", "vrex-oracle", "vrex3"]})
    assert [(cell.method, cell.settings["penalty"]) for cell in cells] == [
        ("vrex2", 2),
        ("vrex3", 3),
        ("vrex-oracle", 1),
    ]


def test_a_data_set_can_have_a_grid():
    changes = {"datasets/motifs/grid": {"bias": [0.5, 0.7]}}
    found = {dataset.name: dataset.settings["bias"] for dataset in plan_with(changes).study.datasets}
    assert found == {"motifs-bias=0.5": 0.5, "motifs-bias=0.7": 0.7}


def test_a_plug_in_keeps_a_setting_called_grid(tmp_path):
    source = "from graphshift.plugin import ERM\nclass A(ERM):\n name = 'own'\n"
    source += " class Settings(ERM.Settings): grid: int = 1"
    (tmp_path / "own.py").write_text(source)
    (cell,) = cells_of({"base": "own", "grid": 4}, plugins=[str(tmp_path / "own.py")])
    assert cell.settings == {"grid": 4}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"grid": {"penlty": [1]}}, "sweep.grid.penlty: no such setting. Did you mean 'penalty'"),
        ({"grid": {"lr": [1]}}, "It belongs under `training:`"),
        ({"grid": {"penalty": [1, -1]}}, "sweep.grid.penalty: Input should be greater"),
        ({"grid": {"penalty": 1}}, "sweep.grid.penalty: expected lists of values"),
        ({"grid": {"penalty": []}}, "sweep.grid.penalty: expected lists of values"),
        ({"grid": [1, 2]}, "sweep.grid: expected lists of values"),
        ({"grid": {"penalty": [1, 1]}}, "two combinations are named 'sweep-penalty=1'"),
        ({"grid": {"penalty": [1, 2]}, "names": "v{penalt}"}, "sweep.names: 'penalt' is not in the grid"),
        ({"grid": {"penalty": [1, 2]}, "names": "a/{penalty}"}, "sweep.names: 'a/1' cannot be a variant's name"),
        ({"grid": {"penalty": [1, 2]}, "names": "same"}, "two combinations are named 'same'"),
        ({"grid": {key: [*range(99)] for key in "abcdefgh"}}, "over the limit of 1,000"),
    ],
)
def test_a_mistake_in_a_grid_is_refused_with_its_place(entry, message):
    with pytest.raises(UserError, match=message):
        cells_of({"base": "vrex", **entry})
