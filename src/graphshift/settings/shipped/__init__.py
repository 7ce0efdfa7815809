"""The studies that come with graphshift, one file each, and the variants and settings that they use."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from graphshift.settings.params import StudyParams

_FOLDER = Path(__file__).parent


@cache
def shipped_studies() -> dict[str, StudyParams]:
    files = sorted(_FOLDER.glob("studies/*.yaml"))
    return {file.stem: StudyParams.model_validate(yaml.safe_load(file.read_bytes())) for file in files}


@cache
def shipped_entries(section: str) -> dict[str, dict[str, Any]]:
    """Of `methods` or `datasets`."""
    return yaml.safe_load((_FOLDER / f"{section}.yaml").read_bytes())
