"""A plug-in that breaks the contract is refused when its study is planned."""

from pathlib import Path

import pytest

from graphshift.errors import UserError
from tests.projects import plan_with

HEAD = "from graphshift.plugin import *\nclass Mine(ERM):\n    name = 'mine'\n    "


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def plan(source, **changes):
        Path("mine.py").write_text(source)
        return plan_with({"plugins": ["mine.py"], "studies/tiny/methods": ["mine"]} | changes)

    return plan


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def loss(self, b): return self.risk(self(b), b)", r"`Mine.loss` must return a dict .* the shape \[\]"),
        ("def loss(self, b): self.risk(self(b), b)", "`Mine.loss` must return a dict .* None"),
        ("def loss(self, b): return {'risk': self.task.loss(self(b), b.y)}", r"term 'risk'.* the shape \[8\]"),
        ("def loss(self, b): return {'risk': self.risk(self(b), b).item()}", "no term that depends on a parameter"),
        ("def loss(self, b, y): ...", r"`Mine.loss` must take the arguments \(self, batch\)"),
        ("def start_epoch(self): ...", r"`Mine.start_epoch` must take the arguments \(self, epoch\)"),
        ("def objection(self, a, b, c): ...", "`Mine.objection` must be a class method"),
        ("class Settings: penalty = 1", "`Mine.Settings` must inherit"),
        ("def loss(self, b): return {'risk': b.edge_features}", "mine.py, line 4, in `loss`: AttributeError"),
        ("def loss(self, b): return {'risk': torch.zeros(())}", "line 4, in `loss`: NameError"),
        (
            "def forward(self, b): return self.encoder.pooled(b)",
            r"mine.py: `Mine.forward` must return logits of shape .* \[8, 3\], and returned the shape \[8, 8\]",
        ),
    ],
)
def test_a_breach_is_named_with_its_file_and_function(body, message, planned):
    with pytest.raises(UserError, match=message) as refusal:
        planned(HEAD + body)
    assert str(refusal.value).startswith("mine.py")


def test_a_backbone_of_the_wrong_width_is_named(planned):
    source = HEAD + "\nclass Narrow(Backbone):\n    name = 'narrow'\n    def forward(self, batch): return batch.x"
    with pytest.raises(UserError, match=r"`Narrow.forward` must return \[nodes, model.width\]"):
        planned(source, **{"studies/tiny/model/backbone": "narrow"})


def test_an_error_that_the_random_graphs_may_have_caused_refuses_nothing_and_leaves_no_file(planned):
    assert planned(HEAD + "def loss(self, b): open('note', 'w').close(); raise RuntimeError('no GPU here')").study.cells
    assert not Path("note").exists()
