import pytest

from graphshift.errors import UserError
from graphshift.planning.planner import make_plan
from graphshift.settings.params import parse_params
from graphshift.study.selection import select_study
from tests.projects import TINY, plan_with


def folders(changes=None):
    return {cell.method: cell.folder for cell in plan_with(changes).study.cells}


@pytest.mark.parametrize(
    ("changes", "moved"),
    [
        ({"methods/cvg/beta_r": 0.5}, {"cvg"}),
        ({"methods/cvg/beta_r": 1}, set()),
        ({"methods/cvg/nodes": 5}, set()),
        ({"methods/cvg/per_dataset/molhiv/nodes": 3}, set()),
        ({"methods/cvg/per_dataset/spmotif/nodes": 3}, {"cvg"}),
        ({"methods/erm/training/lr": 0.1}, {"erm"}),
        ({"studies/tiny/seeds": 5}, set()),
        ({"studies/tiny/methods": ["gsn", "cvg", "erm"]}, set()),
        ({"studies/tiny/report/reference": "cvg"}, set()),
        ({"studies/tiny/model/readout": "max"}, {"erm", "cvg"}),
        ({"defaults/training/batch_size": 8}, {"erm", "cvg"}),
        ({"datasets/motifs/seed": 1}, {"erm", "cvg"}),
        ({"datasets/motifs/split/max_train": 9}, {"erm", "cvg"}),
    ],
)
def test_a_key_moves_with_what_decides_the_result_and_nothing_else(changes, moved):
    before, after = folders(), folders(changes)
    assert {method for method in before if before[method] != after[method]} == moved


def test_later_layers_win():
    changes = {
        "defaults/model": {"width": 1, "dropout": 0.1},
        "studies/tiny/per_dataset/spmotif/model/layers": 5,
        "studies/tiny/per_dataset/motifs/model/layers": 6,
        "studies/tiny/methods": ["cvg", "mine"],
        "studies/tiny/method_settings/cvg": {"beta_g": 3, "negatives": 3},
        "methods/cvg": {"nodes": 2, "beta_g": 2, "per_dataset": {"spmotif": {"nodes": 7, "positives": 7}}},
        "methods/mine": {"base": "cvg", "nodes": 4, "beta_g": 4, "model": {"readout": "max"}},
    }
    base, mine = plan_with(changes).study.cells
    assert [base.settings[key] for key in ("nodes", "positives", "beta_g", "negatives")] == [7, 7, 3, 3]
    assert [mine.settings[key] for key in ("nodes", "positives", "beta_g", "negatives")] == [4, 7, 4, 3]
    assert [mine.model[key] for key in ("width", "dropout", "layers", "readout")] == [8, 0.1, 6, "max"]
    assert base.model["readout"] == "mean"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"studys": {}}, "studys: no such setting. Did you mean 'study'"),
        ({"study": "tini"}, "no study 'tini'. Did you mean 'tiny'"),
        ({"studies/tiny/seed": 1}, "studies.tiny.seed: no such setting. Did you mean 'seeds'"),
        ({"studies/tiny/tuning/trails": 1}, "tuning.trails: no such setting. Did you mean 'trials'"),
        ({"studies/tiny/training/epoch": 1}, "studies.tiny.training.epoch: no such setting. Did you mean 'epochs'"),
        ({"studies/tiny/training/epochs": 0}, "training.epochs: Input should be greater than or equal to 1"),
        ({"studies/tiny/training/epochs": True}, "training.epochs: Input should be a valid integer"),
        ({"studies/tiny/training/lr": float("nan")}, "training.lr: Input should be a finite number"),
        ({"studies/tiny/model": "gin"}, "studies.tiny.model: expected `name: value` pairs"),
        ({"studies/tiny/model/backbone": "GCN"}, "model.backbone: there is no backbone 'GCN'. Did you mean 'gcn'"),
        ({"studies/tiny/methods": ["cgv"]}, "studies.tiny.methods: 'cgv' is not among the methods. Did you mean 'cvg'"),
        ({"studies/tiny/methods": ["base"]}, "'base' is not among the methods"),
        ({"studies/tiny/methods": ["../erm"]}, "a name becomes a folder"),
        ({"studies/tiny/methods": []}, "studies.tiny.methods: List should have at least 1 item"),
        ({"studies/tiny/datasets": ["molhvi"]}, "Did you mean 'molhiv'"),
        ({"studies/tiny/seeds": [0, 1, 0]}, "studies.tiny.seeds: 0 is listed twice"),
        ({"studies/tiny/per_dataset/motif": {}}, "per_dataset: 'motif' is not among the datasets"),
        (
            {"studies/tiny/method_settings/gsat/bta": 1},
            "method_settings.gsat.bta: no such setting. Did you mean 'beta'",
        ),
        ({"studies/tiny/report/reference": "irm"}, "reference: 'irm' is not in this study"),
        ({"methods/cvg/node": 3}, "methods.cvg.node: no such setting. Did you mean 'nodes'"),
        ({"methods/cvg/lr": 3}, "methods.cvg.lr: no such setting. It belongs under `training:`"),
        ({"methods/cvg/per_dataset/molhiv/node": 3}, "methods.cvg.per_dataset.molhiv.node: no such setting"),
        ({"methods/mine": {"nodes": 3}}, "A variant needs a `base:`"),
        ({"methods/mine": {"base": "cvgg"}}, "methods.mine.base: 'cvgg' is not among the methods"),
        ({"methods/a/base": "b", "methods/b/base": "a"}, "is a variant of itself"),
        ({"methods/erm/base": "cvg"}, "'erm' is built in"),
        ({"datasets/motifs/bais": 1}, "datasets.motifs.bais: no such setting. Did you mean 'bias'"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_the_way_out(changes, message):
    with pytest.raises(UserError, match=r"params\.yaml") as refusal:
        plan_with(changes)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TINY + "  cvg: {}\n", "line 15: 'cvg' is set twice"),
        (TINY.replace("    seeds", "\tseeds"), "line 8: .*spaces, not tabs"),
        (TINY.replace("[0]", "[0"), "line 9"),
        ("", "top level"),
        ("study: \udce9", "Save it as UTF-8"),
    ],
)
def test_broken_yaml_is_refused_with_its_line(content, message):
    with pytest.raises(UserError, match=message):
        parse_params(content.encode(errors="surrogateescape"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_exponent_is_a_number_however_the_file_is_saved(encoding):
    plan = make_plan(parse_params(TINY.replace("\n", "\r\n").encode(encoding)))
    assert plan.study.cells[0].training["lr"] == 0.01
    assert plan == plan_with()


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"base": "irm", "environments": "bases"}, "names no column .* Did you mean 'base'"),
        ({"base": "gsat"}, "epoch 21"),
    ],
)
def test_a_method_that_cannot_work_is_refused_unless_it_is_left_out(method, message):
    plan = plan_with({"methods/mine": method, "studies/tiny/methods": ["erm", "mine"]})
    with pytest.raises(UserError, match=f"'mine' cannot run on 'motifs'.*{message}"):
        select_study(plan.study, {})
    assert select_study(plan.study, {"methods": "erm"}).methods == ["erm"]


def test_oracle_environments_and_another_backbone_are_declared():
    changes = {
        "methods/told": {"base": "irm", "environments": "base"},
        "studies/tiny/methods": ["irm", "told", "attention"],
    }
    found = [(cell.uses_oracle, cell.model["backbone"]) for cell in plan_with(changes).study.cells]
    assert found == [(False, "leconv"), (True, "leconv"), (False, "gat")]


@pytest.mark.parametrize("seeds", ["2,0", [0, 2], "0, 2"])
def test_a_narrowed_study_shares_its_runs_but_not_its_results(seeds):
    plan = plan_with({"studies/tiny/seeds": 3})
    whole, narrow = select_study(plan.study, {}), select_study(plan.study, {"methods": "cvg", "seeds": seeds})
    assert [str(run) for run in narrow.runs] == ["motifs cvg seed 0", "motifs cvg seed 2"]
    assert {run.folder for run in narrow.runs} < {run.folder for run in whole.runs}
    assert narrow.folder != whole.folder == select_study(plan.study, {"methods": "cvg,erm"}).folder


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"method": "erm"}, "Did you mean 'methods'"),
        ({"methods": "erm,cvgg"}, "Did you mean 'cvg'"),
        ({"methods": []}, "Choose from: cvg, erm"),
        ({"seeds": "0,0"}, "listed twice"),
        ({"seeds": 7}, "no '7' among its seeds"),
    ],
)
def test_a_mistake_on_the_command_line_is_refused(config, message):
    with pytest.raises(UserError, match=message):
        select_study(plan_with().study, config)


def test_an_unknown_study_is_refused():
    with pytest.raises(UserError, match=r"no study 'tinny'\. Did you mean 'tiny'"):
        make_plan(parse_params(TINY.encode()), "tinny")


def test_more_methods_run_on_their_data_set_only():
    changes = {
        "datasets/other": {"base": "motifs", "bias": 0.5},
        "studies/tiny/datasets": ["motifs", "other"],
        "studies/tiny/per_dataset/other/more_methods": ["gsn", "erm"],
    }
    plan = plan_with(changes)
    cells = [f"{cell.dataset.name} {cell.method}" for cell in plan.study.cells]
    assert cells == ["motifs erm", "motifs cvg", "other erm", "other cvg", "other gsn"]
    assert [dataset.name for dataset in select_study(plan.study, {"methods": "gsn"}).datasets] == ["other"]
    with pytest.raises(UserError, match="does not run gsn on motifs"):
        select_study(plan.study, {"methods": "gsn", "datasets": "motifs"})
    with pytest.raises(UserError, match=r"per_dataset\.molhiv\.more_methods: 'gns' .* Did you mean 'gsn'"):
        plan_with({"studies/tiny/per_dataset/molhiv/more_methods": ["gns"]})


def test_a_job_whose_settings_changed_while_it_waited_fails():
    folder = plan_with().study.runs[1].folder
    assert plan_with().run_at(folder).cell.method == "cvg"
    with pytest.raises(UserError, match="changed after this job was planned"):
        plan_with({"methods/cvg/beta_r": 2}).run_at(folder)


def test_a_name_that_snakemake_would_take_for_a_variable_is_refused():
    with pytest.raises(UserError, match="takes <b> there for a variable"):
        plan_with({"datasets/d<b>": {"base": "motifs"}})
