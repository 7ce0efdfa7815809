"""What a study asks of its report. None of this is part of a run key."""

from typing import Literal

from graphshift.settings.base import Settings


class ReportSettings(Settings):
    reference: str | None = None  # the method that the others are tested against; by default the study's first
    analyses: list[Literal["bias", "grid", "ablation", "generated", "shift"]] = []  # further figures and tables
    names: dict[str, str] = {}  # what tables and figures call a method, by its name in params.yaml
    quoted: bool = False  # also show published scores, in tables of their own
