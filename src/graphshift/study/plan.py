"""What params.yaml comes to once every setting is resolved: data sets, cells and runs, each with its path.

A path holds a hash of all that decides its content, so a file that exists is a file that is up to date.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from graphshift.errors import UserError
from graphshift.keys.digests import digest
from graphshift.settings.reporting import ReportSettings

DATA, DOWNLOADS, RUNS, RESULTS = Path("data"), Path("downloads"), Path("runs"), Path("results")
LOGS = Path("logs")


class Dataset(BaseModel):
    name: str
    source: str
    settings: dict[str, Any]
    split: dict[str, Any]
    metric: str
    classes: list[str]
    is_downloaded: bool
    missing_dependencies: list[str]
    folder: Path  # the graph store, which every variant with the same source settings shares
    split_folder: Path
    endpoints: list[str] = []  # if there are several
    columns: list[str] = []  # of the store, each a division into environments


class Derived(BaseModel):
    """Features, or findings, computed from a data set's graphs."""

    name: str
    settings: dict[str, Any]
    reads_split: bool = False
    reads_smiles: bool = False
    folder: Path


class Cell(BaseModel):
    """A method on a data set: one cell of the results table, and a run for each seed."""

    dataset: Dataset
    method: str  # as the study names it, perhaps a variant
    base: str  # the method whose code runs
    settings: dict[str, Any]
    model: dict[str, Any]
    training: dict[str, Any]
    derived: list[Derived]
    uses_oracle: bool
    objection: str | None
    folder: Path
    code: dict[str, str] = {}  # the identity of each part of the code that the key holds
    key_inputs: list[Any] = []  # what was hashed for its folder's name
    evaluation: str | None = None  # the key of the code that scores a trained run
    fixed_network: dict[str, Any] = {}  # where the method does not follow `model`
    step_cost: int = 1
    drawn: dict[str, Any] = {}  # in a trial, the settings that the search chose
    trials: list["Cell"] = []  # in a tuned study, the candidates; the winner then takes this cell's place
    is_chosen: bool = True  # false until a tuned cell has its winner
    members: list["Cell"] = []  # of an ensemble
    weights: list[float] = []  # one for each member

    @property
    def network(self) -> dict[str, Any]:
        """The network that really runs, for a report to name."""
        return self.model | self.fixed_network

    @property
    def is_oracle(self) -> bool:
        """An ensemble knows all that its members were told."""
        return any(each.uses_oracle for each in (self, *self.members))

    @property
    def is_network(self) -> bool:
        return bool(self.model)

    def key_with(self, epochs: int) -> str:
        """The name that its folder would have with another number of epochs."""
        method, settings, *rest = self.key_inputs
        return digest(method, settings | {"training": settings["training"] | {"epochs": epochs}}, *rest)

    def run(self, seed: int) -> "Run":
        return Run(self, seed)


@dataclass(frozen=True)
class Run:
    cell: Cell
    seed: int

    @property
    def folder(self) -> Path:
        return self.cell.folder / str(self.seed)

    @property
    def log_folder(self) -> Path:
        return LOGS / self.folder

    @property
    def params(self) -> dict[str, Any]:
        """Its resolved settings, as its records hold them."""
        cell, dataset = self.cell, self.cell.dataset
        names = {"dataset": dataset.name, "method": cell.method, "base": cell.base, "seed": self.seed}
        data = {"data": {"source": dataset.source, **dataset.settings}, "split": dataset.split}
        return names | cell.model_dump(include={"settings", "model", "training"}) | data | {"metric": dataset.metric}

    def __str__(self) -> str:
        return f"{self.cell.dataset.name} {self.cell.method} seed {self.seed}"


class Delivery(BaseModel):
    """The model that a study makes of its winner."""

    folder: Path  # where it is made, under a key
    model_folder: Path  # where the user finds it


class Study(BaseModel):
    name: str
    description: str
    cells: list[Cell]
    seeds: list[int]
    trial_seed: int
    report: ReportSettings
    delivery: Delivery | None = None
    shifts: dict[str, Derived] = {}  # by data set, if the report asks what shifted
    narrowed_to: dict[str, list[str]] = {}

    @property
    def datasets(self) -> list[Dataset]:
        return list({cell.dataset.name: cell.dataset for cell in self.cells}.values())

    @property
    def all_cells(self) -> list[Cell]:
        """With tuning trials, and with an ensemble's members even where narrowing left them out."""
        return [each for cell in self.cells for each in (*cell.trials, cell, *cell.members)]

    @property
    def derived(self) -> list[tuple[Dataset, Derived]]:
        features = [(cell.dataset, each) for cell in self.all_cells for each in cell.derived]
        return features + [(dataset, self.shifts[dataset.name]) for dataset in self.datasets if self.shifts]

    @property
    def shift_records(self) -> list[Path]:
        return [self.shifts[each.name].folder / "derive.json" for each in self.datasets if each.name in self.shifts]

    @property
    def evaluation(self) -> str | None:
        return self.cells[0].evaluation

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(cell.method for cell in self.cells))

    @property
    def runs(self) -> list[Run]:
        """Seed by seed, so that a study cut short has some of every cell."""
        return [cell.run(seed) for seed in self.seeds for cell in self.cells if cell.is_chosen]

    @property
    def trials(self) -> list[Run]:
        return [trial.run(self.trial_seed) for cell in self.cells for trial in cell.trials]

    @property
    def possible_runs(self) -> list[Run]:
        """Whichever trials win."""
        return [cell.run(seed) for cell in self.all_cells for seed in dict.fromkeys([*self.seeds, self.trial_seed])]

    @property
    def folder(self) -> Path:
        """A narrowed study has its own, and so never overwrites the whole one's results."""
        return RESULTS / (f"{self.name}-only-{digest(self.narrowed_to)[:6]}" if self.narrowed_to else self.name)


T = TypeVar("T")


class Plan(BaseModel):
    """Of one study."""

    study: Study
    mlflow: bool
    plugins: list[str] = []
    watched: dict[str, str] = {}  # the user's files that planning read, each with its stamp at that time

    def run_at(self, folder: Path) -> Run:
        return _at(folder.parent, ((cell.folder, cell) for cell in self.study.all_cells)).run(int(folder.name))

    def dataset_at(self, folder: Path) -> Dataset:
        """The data set whose store or split lies at `folder`."""
        return _at(folder, ((path, data) for data in self.study.datasets for path in (data.folder, data.split_folder)))

    def derived_at(self, folder: Path) -> tuple[Dataset, Derived]:
        return _at(folder, ((each.folder, (dataset, each)) for dataset, each in self.study.derived))


def _at(folder: Path, candidates: Iterable[tuple[Path, T]]) -> T:
    for path, found in candidates:
        if path == folder:
            return found
    raise UserError(
        f"The study no longer leads to {folder}: the settings or the code changed after this job was planned. "
        "Start the workflow again; it keeps every finished run."
    )
