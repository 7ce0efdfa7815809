"""The commands that Snakemake's rules call. They are no public interface.

Each is given the folder to make, and finds it in a plan made from params.yaml as it is now. A job that waited in a
queue while the settings changed therefore fails, and cannot write new results under an old key.
"""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import typer

from graphshift.cli.options import Only, StudyName, delivering_study, plan_with_plugins, selected_study
from graphshift.progress import clear_line

app = typer.Typer()


@app.command()
def plan(study: StudyName = None) -> None:
    from graphshift.planning.planner import make_plan
    from graphshift.settings.params import parse_params

    with redirect_stdout(sys.stderr):  # a plug-in may print
        made = make_plan(parse_params(sys.stdin.buffer.read()), study)
    sys.stdout.buffer.write(made.model_dump_json().encode())


@app.command()
def download(source: str, smiles: bool = False) -> None:
    from graphshift.stages import data

    data.download(source, smiles)


@app.command()
def download_encoder(name: str) -> None:
    from graphshift.datasets.building.text_models import Encoder

    Encoder(name)  # loading it leaves it in Hugging Face's cache


@app.command()
def prepare(folder: Path, study: StudyName = None) -> None:
    from graphshift.stages import data

    data.prepare(plan_with_plugins(study).dataset_at(folder))


@app.command()
def split(folder: Path, study: StudyName = None) -> None:
    from graphshift.stages import data

    data.split(plan_with_plugins(study).dataset_at(folder))


@app.command()
def derive(folder: Path, study: StudyName = None) -> None:
    from graphshift.stages import data

    data.derive(*plan_with_plugins(study).derived_at(folder))


@app.command()
def train(folder: Path, study: StudyName = None, threads: int = 1) -> None:
    from graphshift.cluster.gpus import seated
    from graphshift.scoring.metrics import METRICS
    from graphshift.stages.train import train

    run = plan_with_plugins(study).run_at(folder)
    with seated(run.cell.is_network):
        record = train(run, threads)
    clear_line(sys.stdout)
    if record.status == "diverged":
        print(f"{record.name} diverged: {record.details['divergence']}")
    else:
        val, best, epochs, seconds = (record.metrics[name] for name in ("val", "best_epoch", "epochs", "train_seconds"))
        score = f"{METRICS[run.cell.dataset.metric].title} {val:.4f}"
        print(f"{record.name}: validation {score} at epoch {best} of {epochs}, trained in {seconds:.0f} s")


@app.command()
def evaluate(folder: Path, study: StudyName = None, threads: int = 1) -> None:
    from graphshift.cluster.gpus import seated
    from graphshift.stages.evaluate import evaluate

    run = plan_with_plugins(study).run_at(folder)
    with seated(run.cell.is_network):
        evaluate(run, threads)


@app.command()
def blend(folder: Path, study: StudyName = None) -> None:
    from graphshift.stages.blend import blend_members
    from graphshift.study.loading import load_plan

    blend_members(load_plan(study).run_at(folder))


@app.command()
def choose(
    folder: Path, study: StudyName = None, datasets: Only = None, methods: Only = None, seeds: Only = None
) -> None:
    from graphshift.stages.choose import choose

    choose(selected_study(study=study, datasets=datasets, methods=methods, seeds=seeds), folder)


@app.command()
def deliver(folder: Path, study: StudyName = None, threads: int = 1) -> None:
    from graphshift.cluster.gpus import seated
    from graphshift.stages.deliver import deliver
    from graphshift.study.tuning import with_winners

    chosen = with_winners(delivering_study(folder, study))
    with seated(any(cell.is_network for cell in chosen.all_cells)):
        deliver(chosen, threads)


@app.command()
def publish(folder: Path, study: StudyName = None) -> None:
    from graphshift.stages.publish import publish

    publish(delivering_study(folder, study))


@app.command()
def record_outputs() -> None:
    from graphshift.tracking import dvc_record

    dvc_record.record_outputs()


@app.command()
def download_for_comparison(name: str) -> None:
    from graphshift.bayes_comparisons.compare import download

    download(name)


@app.command()
def compare(marker: Path) -> None:
    from graphshift.bayes_comparisons.compare import compare, comparison_at

    record = compare(comparison_at(marker))
    print(f"{record.details['title']}: drawn in {record.metrics['cpu_seconds']:.0f} CPU s")


@app.command()
def index_comparisons() -> None:
    from graphshift.bayes_comparisons.index import write_index

    write_index()
