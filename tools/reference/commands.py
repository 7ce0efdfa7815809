"""The commands, from their help texts."""

from pathlib import Path
from typing import Any

from typer.main import get_command

from graphshift.cli.main import app
from tools.reference.writing import Blocks, plain, table

RUN = Path(__file__).parents[2] / "run"


def commands_page() -> Blocks:
    yield "# Commands"
    yield "## ./run"
    usage = RUN.read_text(encoding="utf-8").partition("\nset ")[0].splitlines()[1:]
    yield "\n".join(["```text", *(line.removeprefix("# ") for line in usage), "```"])
    yield "The other commands need `source .venv/bin/activate`, or an installed graphshift."
    group: Any = get_command(app)
    for name, command in group.commands.items():
        if not command.hidden:
            arguments = [each for each in command.params if each.param_type_name == "argument"]
            shown = (_name(each) if each.required else f"[{_name(each)}]" for each in arguments)
            yield f"## graphshift {name}"
            yield f"`{' '.join(['graphshift', name, *shown])}`: {plain(command.help[0].lower() + command.help[1:])}"
            if rows := [_row(each) for each in command.params if each.help and not each.hidden]:
                yield table(["Argument or option", "Default", "Meaning"], rows)


def _name(argument: Any) -> str:
    return argument.metavar or argument.name.upper()


def _row(parameter: Any) -> list[str]:
    if parameter.param_type_name == "argument":
        name = _name(parameter)
    else:
        name = parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {_name(parameter)}"
    default = "required" if parameter.required else f"`{parameter.default}`" if parameter.default else ""
    return [f"`{name}`", default, plain(parameter.help)]
