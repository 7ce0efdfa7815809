"""The base of all settings."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Settings(BaseModel):
    """Typed, frozen values. An unknown key is an error, and `1` and `1.0` make the same run key."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )


def as_text(value: Any) -> Any:
    """YAML reads the label 1, or a sheet named 2024, as a number."""
    return str(value) if isinstance(value, int | float | Path) else value


def _as_texts(values: Any) -> list[Any]:
    return list(map(as_text, values if isinstance(values, list | tuple) else [values]))


Texts = Annotated[list[str], BeforeValidator(_as_texts)]  # one text may stand without its brackets
