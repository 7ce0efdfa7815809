"""What running a study would do, and what that would cost. Nothing is trained, stored or downloaded."""

from collections import Counter, defaultdict

from pydantic import BaseModel

from graphshift.planning.costs import Costs
from graphshift.planning.reasons import reason_to_train
from graphshift.planning.samples import is_built
from graphshift.study.continuing import run_to_continue
from graphshift.study.pace import START_UP_SECONDS, Standing
from graphshift.study.plan import Cell, Study


class CellForecast(BaseModel):
    dataset: str
    method: str
    to_train: int
    reasons: dict[str, int]  # how many runs have each
    hours: float
    memory_mb: int  # of one job
    disk_mb: float
    basis: str
    is_guess: bool


class Forecast(BaseModel):
    study: str
    runs: int  # with tuning trials
    to_train: int
    to_evaluate: int  # of the runs that are trained already
    hours: float  # summed over the jobs
    memory_mb: int  # of the largest job
    disk_mb: float  # what the runs and the data would add
    to_build: list[str]  # data sets, whose building is not in `hours`
    cells: list[CellForecast]


def forecast(study: Study) -> Forecast:
    standing, costs = Standing(study), Costs()
    waiting: dict[tuple[str, str], list[tuple[Cell, str, int]]] = defaultdict(list)
    for state in standing.states:
        if not state.is_trained:
            cell, done = state.run.cell, standing.timings[state].epochs if state in standing.timings else 0
            done = done or (shorter.epochs if (shorter := run_to_continue(state.run)) else 0)
            waiting[cell.dataset.name, cell.method].append((cell, reason_to_train(state), done))
    for run in standing.unchosen:
        waiting[run.cell.dataset.name, run.cell.method].append((run.cell, "a seed of the winning trial", 0))

    cells = [_cell_forecast(runs, costs) for runs in waiting.values()]
    to_evaluate = sum(state.is_trained and not state.has_ended for state in standing.states)
    unbuilt = [dataset for dataset in study.datasets if not is_built(dataset)]
    stores = {dataset.folder: sample.store_mb for dataset in unbuilt if (sample := costs.sample(dataset))}
    return Forecast(
        study=study.name,
        runs=standing.total,
        to_train=sum(cell.to_train for cell in cells),
        to_evaluate=to_evaluate,
        hours=sum(cell.hours for cell in cells) + to_evaluate * START_UP_SECONDS / 3600,
        memory_mb=max((cell.memory_mb for cell in cells), default=0),
        disk_mb=sum(cell.disk_mb for cell in cells) + sum(stores.values()),
        to_build=[dataset.name for dataset in unbuilt],
        cells=cells,
    )


def _cell_forecast(runs: list[tuple[Cell, str, int]], costs: Costs) -> CellForecast:
    """From each run's cell, reason and finished epochs. Tuning trials are all taken to cost what the first does."""
    cell = runs[0][0]
    cost = costs.of(cell)
    return CellForecast(
        dataset=cell.dataset.name,
        method=cell.method,
        to_train=len(runs),
        reasons=Counter(reason for _, reason, _ in runs),
        hours=sum(cost.seconds(done) for *_, done in runs) / 3600,
        memory_mb=round(cost.memory_mb),
        disk_mb=len(runs) * cost.disk_mb,
        basis=cost.basis,
        is_guess=cost.is_guess,
    )
