"""What a study asks of its report. None of this is part of a run key."""

from typing import Literal

from graphshift.settings.base import Settings


class ReportSettings(Settings):
    reference: str | None = None  # the method that the others are tested against; by default the study's first
    analyses: list[Literal["bias", "grid", "ablation", "generated", "shift"]] = []
    quoted: bool = False  # also show the CVG paper's Table 1, in a table of its own
