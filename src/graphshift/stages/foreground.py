"""The rules that lead to one run, one after another in this process."""

from graphshift.scoring.metrics import METRICS
from graphshift.stages import data
from graphshift.stages.evaluate import evaluate
from graphshift.stages.train import train
from graphshift.study.evaluations import is_evaluated
from graphshift.study.plan import Cell, Run
from graphshift.study.records import read_record, record_path


def run_in_foreground(run: Run) -> None:
    build_missing_data(run.cell)
    if record_path(run.folder, "train").exists():
        print(f"{run} is trained already. To train it again, delete {run.folder}.")
    else:
        train(run)
    if not is_evaluated(run):
        evaluate(run)
    record = read_record(record_path(run.folder, "evaluate"))
    if record.status == "diverged":
        print(f"{run} diverged: {record.details['divergence']}")
    else:
        title, scores = METRICS[run.cell.dataset.metric].title, record.metrics
        print(f"{run}: {title} {scores['val']:.4f} on validation and {scores['test']:.4f} on test, in {run.folder}")


def build_missing_data(cell: Cell) -> None:
    dataset = cell.dataset
    if not record_path(dataset.folder, "prepare").exists():
        data.prepare(dataset)
    if not record_path(dataset.split_folder, "split").exists():
        data.split(dataset)
    for derived in cell.derived:
        if not record_path(derived.folder, "derive").exists():
            data.derive(dataset, derived)
