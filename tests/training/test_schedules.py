"""The optimisers, schedules and clipping, against torch's own."""

import copy

import pytest
import torch
from torch.optim import lr_scheduler
from torch.testing import assert_close

from graphshift.errors import UserError
from graphshift.methods.clock import Clock
from graphshift.nn.blocks import mlp
from graphshift.nn.optimisers import optimiser_for
from graphshift.settings.shared import TrainingSettings
from graphshift.training.schedules import learning_rate
from tests.projects import plan_with
from tests.toys import graph_set, model_for, random_graphs

EPOCHS, STEPS = 5, 4
TORCHS = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}


@pytest.mark.parametrize("clip_norm", [None, 0.1])
@pytest.mark.parametrize("name", TORCHS)
def test_an_optimiser_follows_torchs_and_resumes_from_its_state_dict(name, clip_norm):
    ours, x = mlp(3, 4, 2), torch.randn(5, 3)
    ours.register_parameter("unused", torch.nn.Parameter(torch.ones(1)))
    ours[0].bias.requires_grad_(False)
    theirs, usual = (
        copy.deepcopy(ours),
        {"lr": 0.01, "weight_decay": 0.1} | ({"momentum": 0.5} if name == "sgd" else {}),
    )
    reference, state = TORCHS[name](theirs.parameters(), **usual), None
    for _ in range(4):
        optimiser = optimiser_for(ours.parameters, TrainingSettings(optimiser=name, clip_norm=clip_norm, **usual))
        optimiser.load_state_dict(state or optimiser.state_dict())
        optimiser.minimise(ours(x).square().sum())
        state = optimiser.state_dict()
        reference.zero_grad()
        theirs(x).square().sum().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), clip_norm or torch.inf)
        reference.step()
    assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.filterwarnings("ignore:Detected call of")
@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ({"schedule": "cosine"}, lambda optimiser: lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS * STEPS)),
        (
            {"schedule": "steps", "decay_after": [2, 4], "decay_factor": 0.5},
            lambda optimiser: lr_scheduler.MultiStepLR(optimiser, [2 * STEPS, 4 * STEPS], 0.5),
        ),
        ({"warmup_epochs": 2}, lambda optimiser: lr_scheduler.LinearLR(optimiser, 1 / 8, total_iters=2 * STEPS - 1)),
    ],
)
def test_a_schedule_equals_torchs_step_by_step(settings, reference):
    scheduler, clock = reference(torch.optim.SGD([torch.zeros(1)], lr=1e-3)), Clock()
    clock.length = EPOCHS
    for step in range(EPOCHS * STEPS):
        clock.epochs_done = step / STEPS
        assert learning_rate(TrainingSettings(**settings), clock, STEPS) == pytest.approx(*scheduler.get_last_lr())
        scheduler.step()
    assert clock.was_length_read == (settings.get("schedule") == "cosine")


def test_the_loop_uses_the_scheduled_rate_and_logs_it(tmp_path):
    graphs, weights = graph_set(random_graphs(16)), []
    model = model_for("erm", graphs)
    training = TrainingSettings(epochs=2, batch_size=8, schedule="steps", decay_after=[1], decay_factor=1e-9)
    head = model.method.head[-1].weight
    history = model.fit(graphs, None, training, tmp_path / "c", lambda _: weights.append(head.clone())).history
    assert [line["lr"] for line in history] == pytest.approx([1e-3, 1e-12])
    assert_close(*weights, atol=1e-9, rtol=0)


@pytest.mark.parametrize(
    ("training", "message"),
    [
        ({"schedule": "steps"}, "needs `training.decay_after`"),
        ({"decay_after": [3]}, "only `training.schedule: steps` reads `training.decay_after`"),
        ({"momentum": 0.5}, "only `training.optimiser: sgd` reads"),
    ],
)
def test_a_setting_that_would_do_nothing_is_objected_to(training, message):
    assert message in plan_with({"studies/tiny/training": training}).study.cells[0].objection


def test_the_defaults_move_no_key_and_any_other_value_does():
    def folder(**training):
        return (
            plan_with({f"studies/tiny/training/{key}": value for key, value in training.items()}).study.cells[0].folder
        )

    assert folder() == folder(optimiser="adam", schedule="constant", warmup_epochs=0, clip_norm=None)
    assert len({folder(), folder(optimiser="adamw"), folder(warmup_epochs=1), folder(clip_norm=1)}) == 4
    with pytest.raises(UserError, match="'adam', 'adamw' or 'sgd'"):
        folder(optimiser="adan")
