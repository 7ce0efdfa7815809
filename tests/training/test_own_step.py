"""Methods that own their step, and how terms are logged."""

import numpy as np
import pytest
import torch

from graphshift.errors import UserError
from graphshift.settings.shared import TrainingSettings
from graphshift.study.plugins import load_plugins
from graphshift.training.checkpoint import weights_of
from graphshift.training.steps import EpochLog, Name
from tests.study.test_plugins import ADVERSARY
from tests.toys import graph_set, model_for, random_graphs, whole

# All that a researcher might keep outside buffers, and a second stage with an optimiser of its own making.
STAGED = """
import random
from collections import deque

import numpy as np
import torch
from graphshift.plugin import ERM, OwnStep

class Staged(OwnStep, ERM):
    name = "staged"

    def __init__(self, settings, setup):
        super().__init__(settings, setup)
        self.steps, self.recent, self.average = 0, deque(maxlen=3), torch.zeros(())
        self.noise = {"numpy": np.random.default_rng(0), "python": random.Random(0), "torch": torch.Generator()}
        self.own = [torch.optim.Adam(self.parameters(), lr=0.01)]
        self.decay = torch.optim.lr_scheduler.MultiStepLR(self.own[0], [4, 8], 0.5)

    def trained_parameters(self):
        return []

    def start_epoch(self, epoch):
        if epoch == 2:
            self.encoder.embed.requires_grad_(False)
            self.own.append(torch.optim.RMSprop(self.head.parameters(), lr=0.01, momentum=0.5))

    def step(self, batch, optimiser):
        self.steps += 1
        noise = self.noise["numpy"].random() + self.noise["python"].random()
        noise += torch.rand((), generator=self.noise["torch"])
        risk = self.risk(self(batch), batch) * (noise + sum(self.recent) + self.average + self.steps % 5)
        self.recent.append(noise.item())
        self.average = 0.9 * self.average + 0.01 * risk.detach()
        self.zero_grad()
        risk.backward()
        for each in self.own:
            each.step()
        self.decay.step()
        optimiser.minimise(risk)
        return {"risk": risk}
"""
TRAINING = TrainingSettings(epochs=5, batch_size=8)


class Killed(Exception):
    pass


def kill_after_three(progress):
    if len(progress.history) == 3:
        raise Killed


@pytest.fixture
def graphs():
    return graph_set(random_graphs(24))


@pytest.fixture
def plug_in(tmp_path):
    def load(source):
        (tmp_path / "mine.py").write_text(source)
        load_plugins([tmp_path / "mine.py"])

    return load


@pytest.mark.parametrize(("name", "source"), [("adversary", ADVERSARY), ("staged", STAGED)], ids=["tutorial", "staged"])
def test_a_killed_run_ends_exactly_where_an_unbroken_one_does(name, source, plug_in, graphs, tmp_path):
    plug_in(source)
    unbroken, killed, resumed = (model_for(name, graphs) for _ in range(3))
    start = weights_of(unbroken.method)
    unbroken.fit(graphs, None, TRAINING, tmp_path / "unbroken")
    with pytest.raises(Killed):
        killed.fit(graphs, None, TRAINING, tmp_path / "killed", kill_after_three)
    resumed.fit(graphs, None, TRAINING, tmp_path / "killed")
    np.testing.assert_equal(weights_of(resumed.method), weights_of(unbroken.method))
    assert not np.array_equal(start["head.0.weight"], weights_of(resumed.method)["head.0.weight"])


def test_an_optimiser_that_a_step_makes_is_named_and_not_silently_lost(plug_in, graphs, tmp_path):
    late = "        self.late = getattr(self, 'late', None) or torch.optim.Adam(self.head.parameters())\n"
    plug_in(STAGED.replace("        self.steps += 1\n", late))
    with pytest.raises(Killed):
        model_for("staged", graphs).fit(graphs, None, TRAINING, tmp_path / "c", kill_after_three)
    with pytest.raises(UserError, match=r"mine.py: `Staged.__init__` or `start_epoch` must make `self.late`"):
        model_for("staged", graphs).fit(graphs, None, TRAINING, tmp_path / "c")


def test_a_method_of_the_first_release_may_use_the_name_step_for_anything(plug_in, graphs, tmp_path):
    plug_in(
        "import torch\nfrom graphshift.plugin import ERM\nclass Old(ERM):\n name = 'old'\n"
        " def __init__(self, *given):\n  super().__init__(*given)\n  self.register_buffer('step', torch.zeros(()))"
    )
    assert model_for("old", graphs).fit(graphs, graphs, TRAINING, tmp_path / "c").best_epoch


def test_terms_that_alternate_keep_their_names_and_a_diagnostic_stays_out_of_the_loss():
    log = EpochLog()
    for step in range(4):
        term = Name("gates" if step % 2 else "risk", is_loss=True)
        log.add((term, Name("accuracy", is_loss=False)), torch.tensor([step, torch.nan if step == 0 else 10.0 * step]))
    assert log.means() == {"loss": 1.5, "risk": 1.0, "gates": 2.0, "accuracy": 20.0}


def test_a_diagnostic_of_a_loss_is_not_minimised(plug_in, graphs, tmp_path):
    plug_in(
        "from graphshift.plugin import ERM, Diagnostic\nclass Watched(ERM):\n name = 'watched'\n"
        " def loss(self, batch):\n  z = self(batch)\n"
        "  return {'risk': self.risk(z, batch), 'size': Diagnostic(z.square().sum())}"
    )
    watched, plain = (
        model_for(name, graphs).fit(graphs, graphs, TRAINING, tmp_path / name).history for name in ("watched", "erm")
    )
    assert [line["loss"] for line in watched] == [line["loss"] for line in plain]
    assert all(line["size"] > 0 for line in watched)


def test_the_clock_gives_the_share_of_steps_done(graphs, tmp_path):
    model, shares = model_for("erm", graphs), []
    model.method.register_forward_pre_hook(lambda *_: shares.append(model.setup.clock.share_done))
    model.fit(graphs, None, TRAINING, tmp_path / "c")
    assert shares[:15] == pytest.approx(np.arange(15) / 15)


def test_training_environments_are_numbered_without_those_of_other_parts(graphs):
    train = graphs.subset(np.flatnonzero(whole(graphs).columns["site"] != 1))
    method = model_for("vrex", train, {"environments": "site"}).method
    assert (method.environment_count, method.training_environment_count) == (3, 2)
    assert torch.equal(method.training_environments(batch := whole(train)).index, batch.columns["site"] // 2)


def test_id_validation_chooses_a_second_epoch_and_changes_nothing_else(graphs, tmp_path):
    train, val, id_val = (graphs.subset(np.arange(start, start + 8)) for start in (0, 8, 16))
    model, by_epoch, training = model_for("erm", graphs), [], TrainingSettings(epochs=8, lr=0.1)
    progress = model.fit(
        train, val, training, tmp_path / "c", lambda _: by_epoch.append(weights_of(model.method)), id_val
    )
    best = max(progress.history, key=lambda line: (line["id_val"], -line["id_val_loss"]))["epoch"]
    assert progress.id_best_epoch == best != progress.best_epoch
    np.testing.assert_equal(progress.id_best_weights, by_epoch[best - 1])
    (without := model_for("erm", graphs)).fit(train, val, training, tmp_path / "d")
    np.testing.assert_array_equal(without.predict(graphs), model.predict(graphs))
