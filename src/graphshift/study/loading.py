"""The plan, without importing torch.

A method's settings stand beside its mathematics, so resolving them needs torch. A subprocess does that once, and
its answer is cached under a hash of params.yaml and the package.
"""

import importlib.util
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from graphshift.errors import UserError
from graphshift.files import write_text
from graphshift.keys.digests import PACKAGE, digest, file_stamp, files_digest
from graphshift.settings.params import parse_params, read_params_bytes
from graphshift.study.plan import Plan

CACHE = Path(".graphshift")
OPTIONAL_PACKAGES = ("spacy", "transformers", "en_core_web_sm")  # installing one changes what can be built
REFUSED = 2


def load_plan(study: str | None = None) -> Plan:
    """By default of the study that params.yaml names."""
    params = read_params_bytes()
    study = parse_params(params).study if study is None else study
    cached = _cache_file(params, study)
    with suppress(FileNotFoundError, ValidationError):
        plan = Plan.model_validate_json(cached.read_bytes())
        if all(file_stamp(Path(file)) == stamp for file, stamp in plan.watched.items()):
            return plan

    command = [sys.executable, "-P", "-m", "graphshift", "stage", "plan", f"--study={study}"]
    planner = subprocess.run(command, input=params, capture_output=True, check=False)
    if planner.returncode == REFUSED:
        raise UserError(planner.stderr.decode().strip().removeprefix("error: "))
    if planner.returncode != 0:
        raise RuntimeError(f"Planning failed:\n{planner.stderr.decode()}")
    _keep(cached, planner.stdout.decode())
    return Plan.model_validate_json(planner.stdout)


def remember(plan: Plan) -> None:
    """Spare the workflow its subprocess, where this process has planned the present params.yaml itself."""
    _keep(_cache_file(read_params_bytes(), plan.study.name), plan.model_dump_json())


def _cache_file(params: bytes, study: str) -> Path:
    installed = [importlib.util.find_spec(package) is not None for package in OPTIONAL_PACKAGES]
    return CACHE / f"plan-{digest(params.hex(), files_digest(PACKAGE), installed)}-{digest(study)}.json"


def _keep(cached: Path, text: str) -> None:
    for older in CACHE.glob("plan-*.json"):
        if not older.name.startswith(cached.name.rpartition("-")[0]):
            older.unlink(missing_ok=True)
    write_text(cached, text)
