"""A tiny params.yaml, and its stages run in this process."""

from pathlib import Path

import yaml

from graphshift.planning.planner import make_plan
from graphshift.settings.params import parse_params
from graphshift.stages import data
from graphshift.stages.blend import blend_members
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train

ROOT = Path(__file__).parents[1]
TINY = """
study: tiny
mlflow: false
studies:
  tiny:
    datasets: [motifs]
    methods: [erm, cvg]
    seeds: [0]
    model: {backbone: leconv, layers: 1, width: 8}
    training: {epochs: 2, lr: 1e-2}
datasets:
  motifs: {base: spmotif, bias: 0.9, scale: 0.005}
methods:
  cvg: {beta_r: 1.0}
"""


def params_with(changes=None, text=TINY):
    """`changes` maps a path such as "studies/tiny/seeds" to its new value."""
    params = yaml.safe_load(text.replace("1e-2", "0.01"))
    for path, value in (changes or {}).items():
        *parents, last = path.split("/")
        place = params
        for step in parents:
            place = place.setdefault(step, {})
        place[last] = value
    return yaml.safe_dump(params, sort_keys=False)


def plan_with(changes=None):
    return make_plan(parse_params(params_with(changes).encode()))


def build_data(study):
    for dataset in study.datasets:
        data.prepare(dataset)
        data.split(dataset)
    for cell in study.cells:
        for derived in cell.derived:
            data.derive(cell.dataset, derived)


def run_all(study):
    build_data(study)
    for run in study.runs:
        if run.cell.members:
            blend_members(run)
        else:
            train(run)
            evaluate(run)
