"""Settings that came after the first release.

The default of such a setting gives the behaviour from before it existed, and never changes. So it stays out of a key
while it has that value, and a stored file or a params.yaml that lacks it means what it always meant.
"""

import inspect
from functools import cache
from typing import Any

from pydantic import BaseModel

from graphshift.keys.identities import first_release, table


def keyed(settings: BaseModel, but: set[str] | None = None) -> dict[str, Any]:
    """The settings as a key holds them."""
    values, recorded = settings.model_dump(exclude=but), table()["added_settings"]
    for label, default in added_defaults(type(settings)).items():
        # The table's value counts, so that a local edit of a default does move the key.
        if (name := label.rpartition(".")[2]) in values and values[name] == recorded.get(label, default):
            del values[name]
    return values


@cache
def added_defaults(settings: type[BaseModel]) -> dict[str, Any]:
    """By a label such as `ModelSettings.width`. A plug-in's own settings are never among them."""
    added, first = {}, first_release()["settings"]
    for name, field in settings.model_fields.items():
        owners = [owner for owner in settings.__mro__ if name in inspect.get_annotations(owner)]
        is_ours = owners[0].__module__.startswith("graphshift.")
        if is_ours and not any(name in first.get(owner.__qualname__, ()) for owner in owners):
            added[f"{owners[0].__qualname__}.{name}"] = field.get_default(call_default_factory=True)
    return added
