"""Copy a delivered model to the folder that its study names."""

import shutil

from graphshift.delivery.mlflow_model import MLMODEL, make_loadable
from graphshift.delivery.model_card import MODEL_CARD
from graphshift.delivery.neighbours import TRAINING
from graphshift.errors import UserError
from graphshift.files import remove_drafts, replacing, write_text
from graphshift.study.markers import MARKER_PREFIX, model_marker
from graphshift.study.plan import Study

OURS = (
    "model.json",
    MLMODEL,
    "member-*.safetensors",
    "novelty.safetensors",
    "split.csv",
    f"{MARKER_PREFIX}*",
    TRAINING,
    MODEL_CARD,
)


def publish(study: Study) -> None:
    assert study.delivery
    delivery, target = study.delivery, study.delivery.model_folder
    target.mkdir(parents=True, exist_ok=True)
    remove_drafts(target)
    older = [file for pattern in OURS for file in target.glob(pattern)]  # the card first, so no mixture ever loads
    is_a_model = (target / "model.json").exists() or (target / "member-0.safetensors").exists()
    if not is_a_model and any(target.iterdir()):
        raise UserError(f"{target} holds files that are no model. Move them, or name another folder in `deliver:`.")
    for file in older:
        file.unlink()
    for file in sorted((delivery.folder / "model").glob("[!.]*"), key=lambda file: (file.suffix == ".json", file.name)):
        with replacing(target / file.name) as draft:
            shutil.copyfile(file, draft)
    make_loadable(target)
    write_text(model_marker(delivery), "")
