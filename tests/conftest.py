import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from graphshift.registry import BACKBONES, METHODS, PLUGIN_FILES, SOURCES

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

# As in a job, so that tests take the paths that jobs take, and parallel workers do not fight for cores.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
os.environ["OMP_WAIT_POLICY"] = "passive"  # where a test does use two threads, an idle one must not spin
# A test must never reach the user's own tracking server.
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME", "SNAKEMAKE_PROFILE"):
    os.environ.pop(name, None)
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"


def pytest_collection(session):
    gc.disable()  # the libraries that the tests import make millions of objects, and hardly any garbage


def pytest_collection_finish(session):
    gc.freeze()
    gc.enable()


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    """In one process, the tests of the samplers compile each of them once."""
    for item in items:
        if item.nodeid.startswith("tests/bayes/"):
            item.add_marker(pytest.mark.xdist_group("bayes"))


@pytest.fixture(scope="session")
def mirror():
    if not os.environ.get("GRAPHSHIFT_MIRROR"):
        pytest.skip("GRAPHSHIFT_MIRROR is not set")
    return Path(os.environ["GRAPHSHIFT_MIRROR"]).resolve()


@pytest.fixture(autouse=True)
def with_denormal_numbers():
    """A stage flushes them to zero for its whole process, and Hypothesis then refuses to draw floats."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(autouse=True)
def unplugged_afterwards():
    yield
    for name in PLUGIN_FILES:
        del sys.modules[name]
    for table in (PLUGIN_FILES, METHODS.plugged_in, BACKBONES.plugged_in, SOURCES.plugged_in):
        table.clear()


@pytest.fixture
def project(tmp_path):
    from tests.workflow.driving import Project  # here, so that NumPy starts with the thread limits above

    return Project.laid_out(tmp_path / "a project")  # the space is part of every test
