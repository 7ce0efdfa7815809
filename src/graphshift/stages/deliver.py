"""Choose a study's winner on validation, calibrate it, refit it on all rows, and write its model folder."""

import statistics
import sys
from typing import Any

import numpy as np
import torch

from graphshift.datasets.building.ledger import Ledger
from graphshift.datasets.file import File
from graphshift.delivery.assessment import assess
from graphshift.delivery.calibration import Calibration
from graphshift.delivery.card import NOVELTY, SPLIT_TABLE, Card, Member, features_of, member_file
from graphshift.delivery.choosing import choose_winner
from graphshift.delivery.scorer import Scorer
from graphshift.delivery.self_check import MOLECULES
from graphshift.errors import UserError
from graphshift.estimators.kinds import model_class
from graphshift.features.attaching import graphs_with_computed
from graphshift.files import sha256_of, write_text
from graphshift.graphs.store import GraphStore
from graphshift.registry import BACKBONES, METHODS
from graphshift.scoring.metrics import METRICS
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.shift.novelty import novelty_class
from graphshift.spreadsheet import csv_text
from graphshift.study.plan import Cell, Study
from graphshift.study.records import PREDICTIONS, SPLIT, VALIDATION, Record, Stage, read_record, record_path
from graphshift.tensor_files import read_tensors, write_tensors
from graphshift.training.hardware import choose_device


def deliver(study: Study, threads: int = 1) -> Record:
    assert study.delivery
    (dataset,), folder, device = study.datasets, study.delivery.folder, choose_device(threads)
    record = Record(stage="deliver", name=study.name, params={"dataset": dataset.name, "candidates": study.methods})
    store, (split, _) = GraphStore(dataset.folder), read_tensors(dataset.split_folder / SPLIT)
    candidates = {
        cell.method: cell
        for cell in study.cells
        if all(each.status == "finished" for each in _records(cell, study, "evaluate"))
    }
    if not candidates:
        raise UserError(f"Every method of study '{study.name}' diverged on some seed. Lower `training.lr`.")

    on_val = {name: _outputs(cell, study, VALIDATION, "val") for name, cell in candidates.items()}
    ensemble = next((name for name, cell in candidates.items() if cell.members), None)
    choice = choose_winner(on_val, val_y := store["y"][split["val"]], METRICS[dataset.metric], ensemble)
    winner = candidates[choice.winner]
    calibration = Calibration.fit(on_val[choice.winner], val_y) if dataset.classes else None

    # The choice is made. From here on the test split may be read.
    graphs, novelty = [store.graph(number) for number in range(len(store))], novelty_class(store.schema.molecules)
    test_novelty = novelty.of([graphs[at] for at in split["train"]]).score([graphs[at] for at in split["test"]])
    on_test = _outputs(winner, study, PREDICTIONS, "test")
    evaluated = _records(winner, study, "evaluate")
    scores = {part: statistics.fmean(each.metrics[part] for each in evaluated) for part in ("val", "test")}
    comparison = {"winner": winner.method, "reason": choice.reason, "metric": dataset.metric, **scores}
    comparison |= assess(on_test, store["y"][split["test"]], test_novelty, calibration)

    weighted = zip(winner.members or [winner], winner.weights or [1.0], strict=True)
    members = [_refit(cell, weight, study, store, device, number) for number, (cell, weight) in enumerate(weighted)]
    write_tensors(folder / "model" / NOVELTY, novelty.of(graphs).arrays)
    write_text(
        folder / "model" / SPLIT_TABLE, _split_table(File(File.Settings(**dataset.settings)).ledger(store), split)
    )
    card = Card(
        method=winner.method,
        target=dataset.settings["target"],
        smiles=dataset.settings["smiles"],
        data=store.schema.model_copy(update={"columns": {}}),
        features=features_of(graphs[0]),
        members=members,
        calibration=calibration,
        training_graphs=len(store),
        comparison=comparison,
        provenance=record.provenance | {"data_checksum": store.checksum, "split": dataset.split},
        checksums={file.name: sha256_of(file) for file in sorted((folder / "model").glob("*.safetensors"))},
    )
    card.write(folder / "model")
    if store.schema.molecules:
        card.checks = Scorer(folder / "model").answers(MOLECULES)
        card.write(folder / "model")
    record.finish(folder, scores | {"training_graphs": len(store)}, comparison=comparison)
    return record


def _records(cell: Cell, study: Study, stage: Stage) -> list[Record]:
    return [read_record(record_path(cell.run(seed).folder, stage)) for seed in study.seeds]


def _outputs(cell: Cell, study: Study, file: str, part: str) -> list[np.ndarray]:
    return [read_tensors(cell.run(seed).folder / file)[0][f"{part}.logits"] for seed in study.seeds]


def _refit(cell: Cell, weight: float, study: Study, store: GraphStore, device: torch.device, number: int) -> Member:
    """With no graphs left to validate on, it trains for the median of its seeds' best epochs."""
    assert study.delivery
    epochs = statistics.median_high(int(each.metrics["best_epoch"]) for each in _records(cell, study, "train"))
    print(f"Refitting {cell.method} on all {len(store):,} graphs", file=sys.stderr)
    everything = {"train": np.arange(len(store))}
    graphs = graphs_with_computed(store, device, {each.name: each.settings for each in cell.derived}, everything)
    network, training = ModelSettings(**cell.model), TrainingSettings.model_validate(cell.training | {"epochs": epochs})
    model = model_class(cell.base).untrained(cell.base, cell.settings, network, graphs, study.seeds[0])
    progress = model.fit(graphs, None, training, study.delivery.folder / f"checkpoint-{number}.safetensors")
    if progress.divergence:
        raise UserError(f"Refitting '{cell.method}' on all rows diverged: {progress.divergence}. Lower `training.lr`.")
    model.save(study.delivery.folder / "model" / member_file(number))
    derived = {each.name: each.settings for each in cell.derived if not each.reads_split}
    backbone = cell.model.get("backbone")
    newer = [name for names, name in ((METHODS, cell.base), (BACKBONES, backbone)) if name and not names.is_taken(name)]
    return Member(
        method=cell.method, base=cell.base, backbone=backbone, derived=derived, weight=weight, newer_built_ins=newer
    )


def _split_table(ledger: Ledger, split: dict[str, np.ndarray]) -> str:
    """Each usable line of the input, and its part in the comparison."""
    part_of = {number: part for part, numbers in split.items() for number in numbers.tolist()}
    rows: list[dict[str, Any]] = [
        {"line": line, "part": part_of.get(number, "unused")}
        for number, line in zip(ledger.graphs, ledger.lines, strict=True)
    ]
    return csv_text(rows)
