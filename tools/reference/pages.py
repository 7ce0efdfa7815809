"""Which pages there are."""

from pathlib import Path

from tools.reference.commands import commands_page
from tools.reference.python import python_page
from tools.reference.settings import backbones_page, data_sets_page, methods_page, settings_page, studies_page

FOLDER = Path(__file__).parents[2] / "docs/reference"
NOTICE = "<!-- Made from the code by `./run docs`. Edit the code's comments and docstrings, not this file. -->"
PAGES = {
    "commands.md": commands_page,
    "settings.md": settings_page,
    "studies.md": studies_page,
    "methods.md": methods_page,
    "backbones.md": backbones_page,
    "data-sets.md": data_sets_page,
    "python.md": python_page,
}


def pages() -> dict[str, str]:
    return {name: "\n\n".join([NOTICE, *blocks()]) + "\n" for name, blocks in PAGES.items()}
