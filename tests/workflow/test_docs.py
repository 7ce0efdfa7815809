"""The docs' links lead somewhere, and their examples run."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from graphshift.planning.planner import Planner
from graphshift.study.records import find_record
from tests.manual import blocks
from tests.molecules import write_molecules
from tests.projects import ROOT, make_plan, parse_params, run_all
from tests.workflow.driving import Project
from tools.reference import pages as reference

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_within_the_project_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_reference_is_what_the_code_gives():
    stale = [name for name, text in reference.pages().items() if (reference.FOLDER / name).read_text() != text]
    assert not stale, "renew them with ./run docs"


def test_every_setting_and_option_of_the_reference_has_its_meaning():
    assert re.findall(r"^\| `.*\|  \|$", "".join(reference.pages().values()), re.MULTILINE) == []


def test_the_manual_stays_short():
    written = (page for page in PAGES if page.parent != reference.FOLDER)
    words = {page: len(re.findall(r"\S*\w\S*", prose(page))) for page in written}
    assert {page: count for page, count in words.items() if count > 1500} == {}
    assert sum(words.values()) < 30_000


def test_the_study_of_the_settings_page_is_valid():
    study, based, variants, grids, _ = blocks("docs/settings.md", "yaml")
    assert len(make_plan(parse_params((study + variants).encode())).study.runs) == 35
    assert len(make_plan(parse_params(f"study: molhiv\n{based}".encode())).study.runs) == 10
    shortened = Planner(parse_params(f"study: short-paper\n{based}".encode())).every_study()
    assert not [
        cell.objection for each in shortened if each.name == "short-paper" for cell in each.cells if cell.objection
    ]
    methods = make_plan(parse_params((study.replace("erm, gsat, cvg", "vrex-penalties, cvg-widths") + grids).encode()))
    assert methods.study.methods[:4:3] == ["vrex-penalties-penalty=0.01", "cvg-n5-w32"]


def test_the_pictures_of_the_architecture_show_every_package_and_stage():
    levels, jobs = ((ROOT / "docs/pictures" / name).read_text() for name in ("levels.svg", "jobs.svg"))
    packages = [path.parent.name for path in ROOT.glob("src/graphshift/*/__init__.py")]
    assert [name for name in packages if f">{name}<" not in levels] == []
    rules = "".join((ROOT / f"workflow/rules/{name}.smk").read_text() for name in ("data", "runs", "deliver", "report"))
    assert [name for name in re.findall(r"(?:rule|checkpoint) (\w+):", rules) if f">{name}<" not in jobs] == []


@pytest.mark.parametrize("page", ["datasets", "environments", "report"])
def test_a_fragment_of_params_yaml_is_valid(page):
    (fragment,) = blocks(f"docs/{page}.md", "yaml")
    shown = yaml.safe_load(fragment)
    study = {"datasets": list(shown.get("datasets", ["spmotif"])), "methods": ["erm"], "seeds": 1}
    study |= shown.get("studies", {}).get("mine", {})
    params = shown | {"study": "mine", "studies": {"mine": study}}
    assert make_plan(parse_params(yaml.safe_dump(params).encode())).study.methods == study["methods"]


def run_briefly(params, name):
    """A study of the manual, for one seed and one epoch."""
    params["studies"][name] |= {"seeds": 1, "training": {"epochs": 1}}
    run_all(study := make_plan(parse_params(yaml.safe_dump(params | {"study": name}).encode())).study)
    return study


def test_a_table_of_molecules_is_a_data_set_and_its_predictions_open(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(write_molecules(tmp_path / "made.csv")).rename(columns={"y": "p_np"}).to_csv("BBBP.csv", index=False)
    params = yaml.safe_load(*blocks("docs/inputs.md", "yaml"))
    study = run_briefly(
        params | {"studies": {"mine": {"datasets": list(params["datasets"]), "methods": ["erm"]}}}, "mine"
    )
    assert [dataset.split["by"] for dataset in study.datasets] == ["scaffold", "random"]
    exec(*blocks("docs/formats.md", "python"), names := {"folder": study.runs[0].folder})
    assert names["logits"].shape == (24, 1)


def test_the_churn_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, ids = np.random.default_rng(0), np.arange(100)
    numbers = {name: random.integers(18, 80, len(ids)) for name in ("age", "spend_q1", "spend_q2")}
    words = {"city": random.choice(["Lima", "Oslo"], len(ids)), "left": random.choice(["yes", "no"], len(ids))}
    pd.DataFrame({"id": ids, **numbers, **words}).to_csv("customers.csv", index=False)
    pd.DataFrame({"source": ids, "target": np.roll(ids, 1), "minutes": ids % 7}).to_csv("calls.csv", index=False)
    study = run_briefly(yaml.safe_load(*blocks("docs/tasks.md", "yaml")), "churn")
    assert [find_record(run.folder, "evaluate").status for run in study.runs] == ["finished", "finished"]


def test_the_computation_graph_example_draws(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(*blocks("docs/backbones.md", "python"), {})
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_the_mixture_examples_run():
    points = np.random.default_rng(0).normal(size=(80, 2)) + np.repeat([0, 20], 40)[:, None]
    exec("\n".join(blocks("docs/mixtures.md", "python")), names := {"X": points, "X_new": points[:3]})
    assert names["mixture"].n_clusters_ == 2


@pytest.mark.slow
def test_the_hierarchical_examples_run():
    exec(*blocks("docs/hierarchical-models.md", "python"), names := {})
    assert set(names["topics"].vocabulary_) == {"ring", "chain", "amide"}


@pytest.mark.slow
def test_the_python_examples_run(tmp_path):
    write_molecules(table := tmp_path / "assay.csv")
    table.write_text(table.read_text().replace("smiles,y", "smiles,active"))
    molecules, graphs = (
        Project(tmp_path).run(sys.executable, "-c", each) for each in blocks("docs/python.md", "python")
    )
    assert re.search(r"\n0 +inactive .*\n1 +active ", molecules)
    assert re.search(r"\n0 +1 +0\.\d+ ", graphs)
