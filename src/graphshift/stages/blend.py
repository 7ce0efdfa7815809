"""An ensemble's run: the mean of its members' stored predictions. It fits nothing and chooses nothing."""

import numpy as np

from graphshift.scoring.metrics import METRICS
from graphshift.scoring.outputs import blend_outputs, mean_loss, mean_spread
from graphshift.study.evaluations import begin_evaluation
from graphshift.study.plan import Run
from graphshift.study.records import PREDICTIONS, STARTED_RUN, VALIDATION, Record, read_record, record_path
from graphshift.tensor_files import Arrays, read_tensors, write_tensors


def blend_members(run: Run) -> None:
    cell, members = run.cell, [member.run(run.seed) for member in run.cell.members]
    trained, evaluated = ([read_record(record_path(m.folder, at)) for m in members] for at in ("train", "evaluate"))
    params = {"dataset": cell.dataset.name, "method": cell.method, "base": cell.base, "seed": run.seed}
    params |= {"members": {each.method: weight for each, weight in zip(cell.members, cell.weights, strict=True)}}
    training, evaluation = (Record(stage=stage, name=str(run), params=params) for stage in ("train", "evaluate"))
    for record in (training, evaluation):
        record.provenance = trained[0].provenance | record.provenance
    training.write(run.folder / STARTED_RUN)
    begin_evaluation(run)
    if diverged := [record.name for record in evaluated if record.status == "diverged"]:
        for record in (training, evaluation):
            record.finish(run.folder, {}, diverged=True, divergence=f"its member {diverged[0]} diverged")
        return

    blended: Arrays = {}
    for file in (VALIDATION, PREDICTIONS):
        arrays = _blended([read_tensors(member.folder / file)[0] for member in members], run)
        write_tensors(run.folder / file, arrays, {"classes": cell.dataset.classes})
        blended |= arrays
    scores = {}
    for part in (name.removesuffix(".y") for name in blended if name.endswith(".y") and name != "folds.y"):
        scores[part] = METRICS[cell.dataset.metric].compute(blended[f"{part}.y"], blended[f"{part}.logits"])
    cost = {name: np.sum([each.metrics[name] for each in trained]).item() for name in ("train_seconds", "parameters")}
    val = {"val": scores["val"], "val_loss": mean_loss(blended["val.y"], blended["val.logits"])}
    training.finish(run.folder, {"best_epoch": 1, "epochs": 1, **val, **cost})
    evaluation.finish(run.folder, scores)


def _blended(members: list[Arrays], run: Run) -> Arrays:
    """The members' second epochs, chosen on `id_val`, are not blended."""
    cell, blended = run.cell, {name: array for name, array in members[0].items() if "_at_id_best" not in name}
    for name in (name for name in list(blended) if name.endswith(".logits")):
        outputs = [each[name] for each in members]
        blended[name] = blend_outputs(outputs, cell.weights, not cell.dataset.classes, bool(cell.dataset.endpoints))
        spread = name.replace(".logits", ".spread")
        if (mean := mean_spread([each.get(spread) for each in members])) is not None:
            blended[spread] = mean
    return blended
