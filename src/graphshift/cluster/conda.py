"""`--software-deployment-method conda`: the jobs that run a network take Python and torch from a file in envs/.

Those files install graphshift by a path that Snakemake's copy of them cannot follow. So the jobs are lent the very
graphshift that planned them, and get the versions of its other packages that are installed here.
"""

import os
import sys
from importlib import metadata
from pathlib import Path

import yaml
from packaging.requirements import Requirement

from graphshift.errors import UserError
from graphshift.files import write_text
from graphshift.keys.digests import PACKAGE
from graphshift.project import PIPELINE
from graphshift.study.loading import CACHE

FOLDER = CACHE / "conda"
CHOICE = "GRAPHSHIFT_CONDA_ENV"
NOT_FROM_PIP = ("torch", "dvc", "mlflow", "snakemake")  # conda has the first, and no job imports the others
COMMAND = ["env", f"PYTHONPATH={FOLDER / 'lent'}", "python", "-P", "-m", "graphshift"]


def environment_file() -> str:
    return str((FOLDER / f"{os.environ[CHOICE]}.yaml").resolve())


def lay_out(has_gpu: bool) -> None:
    """The choice goes into the environment, so that a compute node makes the same one."""
    if (kind := os.environ.setdefault(CHOICE, "cuda" if has_gpu else "cpu")) not in ("cpu", "cuda"):
        raise UserError(f"{CHOICE} is '{kind}'. Set it to cpu or cuda, or unset it.")
    shipped = yaml.safe_load((PIPELINE / "envs" / f"{kind}.yaml").read_bytes())
    from_conda = [each for each in shipped["dependencies"] if isinstance(each, str) and not each.startswith("python=")]
    dependencies = [f"python=3.{sys.version_info.minor}", *from_conda, {"pip": _pins()}]
    write_text(
        Path(environment_file()), yaml.safe_dump({"channels": shipped["channels"], "dependencies": dependencies})
    )

    installed = metadata.distribution("graphshift")
    write_text(FOLDER / "lent/graphshift.dist-info/METADATA", installed.read_text("METADATA") or "")
    link = FOLDER / "lent/graphshift"
    if link.resolve() != PACKAGE.resolve():
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)


def _pins() -> list[str]:
    names = [each.name for each in map(Requirement, metadata.requires("graphshift") or []) if not each.marker]
    wanted = [name for name in names if name not in NOT_FROM_PIP and not name.startswith("snakemake-")]
    return [f"{name}=={metadata.version(name)}" for name in wanted]
