"""Choose a study's winner on validation, calibrate it, refit it on all rows, and write its model folder."""

import statistics
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from graphshift.datasets.building.ledger import Ledger
from graphshift.datasets.file import File
from graphshift.delivery.card import NOVELTY, SPLIT_TABLE, Card, Member, features_of, member_file
from graphshift.delivery.choosing import choose_winner
from graphshift.delivery.held_out import HeldOut
from graphshift.delivery.model_card import MODEL_CARD, card_text
from graphshift.delivery.neighbours import write_training
from graphshift.delivery.scorer import Scorer
from graphshift.delivery.self_check import MOLECULES
from graphshift.errors import UserError
from graphshift.estimators.kinds import model_class
from graphshift.features.attaching import computed, graphs_with
from graphshift.features.base import Computed
from graphshift.files import sha256_of, write_text
from graphshift.graphs.store import GraphStore
from graphshift.inputs.target_column import TargetOptions
from graphshift.registry import BACKBONES, METHODS
from graphshift.scoring.metrics import METRICS
from graphshift.settings.shared import ModelSettings, TrainingSettings
from graphshift.spreadsheet import csv_text
from graphshift.stages.evidence import Evidence
from graphshift.study.plan import Cell, Study
from graphshift.study.records import FEATURES, PREDICTIONS, TESTED, VALIDATION, Record, Stage, read_record, record_path
from graphshift.tensor_files import Arrays, read_tensors, write_tensors
from graphshift.training.hardware import choose_device


def deliver(study: Study, threads: int = 1) -> Record:
    assert study.delivery
    (dataset,), folder, device = study.datasets, study.delivery.folder, choose_device(threads)
    record = Record(stage="deliver", name=study.name, params={"dataset": dataset.name, "candidates": study.methods})
    evidence, model = Evidence(dataset), folder / "model"
    store, ledger = evidence.store, evidence.population.ledger

    winner, comparison, stored = _chosen(study)
    end_points = evidence.end_points(stored)
    calibrations = [each.calibration() if each.classes else None for each in end_points]
    reaches = [None if each.classes else each.reach() for each in end_points]

    # Every choice is made. From here on the test split may be read.
    test = HeldOut.of(_stored(winner, study, PREDICTIONS), "test")
    tested = [(test.end_point(at), calibrations[at], reaches[at]) for at in range(len(end_points))]
    evaluated = _records(winner, study, "evaluate")
    scores = {part: statistics.fmean(each.metrics[part] for each in evaluated) for part in ("val", "test")}
    findings = [each.findings(*test) for each, test in zip(end_points, tested, strict=True)]
    comparison |= scores | evidence.summary() | {"end_points": findings}
    comparison |= {key: findings[0][key] for key in ("log_loss", "bands", "trend") if key in findings[0]}
    predicted = [each.as_predicted(*test) for each, test in zip(end_points, tested, strict=True)]
    write_tensors(folder / TESTED, *evidence.with_their_rows(predicted))

    weighted = zip(winner.members or [winner], winner.weights or [1.0], strict=True)
    members = [_refit(cell, weight, study, store, device, number) for number, (cell, weight) in enumerate(weighted)]
    write_tensors(model / NOVELTY, evidence.novelty_of(np.arange(len(store))).arrays)
    write_text(model / SPLIT_TABLE, _split_table(ledger, evidence.split))
    if store.schema.molecules:
        write_training(model, store, [each.smiles for each in evidence.population.structures])
    settings, is_single = File.Settings(**dataset.settings), len(end_points) == 1
    origin = {"file": Path(settings.path or "").name, "data_checksum": store.checksum, "split": dataset.split}
    card = Card(
        method=winner.method,
        target=settings.target if isinstance(settings.target, str) else None,
        smiles=settings.smiles,
        reading=asdict(TargetOptions.of(settings)),
        data=store.schema.model_copy(update={"columns": {}}),
        features=features_of(store.graph(0)),
        members=members,
        calibration=calibrations[0] if is_single else None,
        calibrations=[] if is_single else calibrations,
        reaches=reaches,
        training_graphs=len(store),
        comparison=comparison,
        provenance=record.provenance | origin,
        checksums={file.name: sha256_of(file) for file in sorted(model.glob("*.safetensors"))},
    )
    card.write(model)
    if store.schema.molecules:
        card.checks = Scorer(model).answers(MOLECULES)
        card.write(model)
    write_text(model / MODEL_CARD, card_text(card))
    record.finish(folder, scores | {"training_graphs": len(store)}, comparison=comparison)
    return record


def _chosen(study: Study) -> tuple[Cell, dict[str, Any], list[Arrays]]:
    """The winner, why it won, and its validation file of each seed."""
    candidates = {
        cell.method: cell
        for cell in study.cells
        if all(each.status == "finished" for each in _records(cell, study, "evaluate"))
    }
    if not candidates:
        raise UserError(f"Every method of study '{study.name}' diverged on some seed. Lower `training.lr`.")
    stored = {name: _stored(cell, study, VALIDATION) for name, cell in candidates.items()}
    part = "folds" if all("folds.y" in seeds[0] for seeds in stored.values()) else "val"
    held_out, metric = {name: HeldOut.of(seeds, part) for name, seeds in stored.items()}, study.datasets[0].metric
    outputs, y = {name: each.outputs for name, each in held_out.items()}, next(iter(held_out.values())).y
    ensemble = next((name for name, cell in candidates.items() if cell.members), None)
    choice = choose_winner(
        outputs, y, METRICS[metric], ensemble, "cross-validated" if part == "folds" else "validation"
    )
    comparison = {"winner": choice.winner, "reason": choice.reason, "metric": metric, "candidates": choice.scores}
    return (
        candidates[choice.winner],
        comparison | {"chosen_on": {"part": part, "graphs": len(y)}},
        stored[choice.winner],
    )


def _records(cell: Cell, study: Study, stage: Stage) -> list[Record]:
    return [read_record(record_path(cell.run(seed).folder, stage)) for seed in study.seeds]


def _stored(cell: Cell, study: Study, file: str) -> list[Arrays]:
    return [read_tensors(cell.run(seed).folder / file)[0] for seed in study.seeds]


def _refit(cell: Cell, weight: float, study: Study, store: GraphStore, device: torch.device, number: int) -> Member:
    """With no graphs left to validate on, it trains for the median of its seeds' best epochs."""
    assert study.delivery
    epochs = statistics.median_high(int(each.metrics["best_epoch"]) for each in _records(cell, study, "train"))
    print(f"Refitting {cell.method} on all {len(store):,} graphs", file=sys.stderr)
    features = {
        each.name: computed(each.name, each.settings, store, {"train": np.arange(len(store))})
        if each.reads_split
        else Computed(*read_tensors(each.folder / FEATURES))
        for each in cell.derived
    }
    graphs = graphs_with(store, device, features)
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
    rows = zip(ledger.graphs, ledger.lines, strict=True)
    return csv_text([{"line": line, "part": part_of.get(number, "unused")} for number, line in rows])
