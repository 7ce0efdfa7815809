"""The parts of the code that can decide a result, and the hash of each one's source as it is now."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from graphshift.keys.digests import PACKAGE, digest, file_stamp
from graphshift.keys.syntax import computing_part, imports_of, syntax_digest
from graphshift.registry import PLUGIN_FILES, Registry
from graphshift.scoring.metrics import METRICS

# Code that decides no result, or whose whole effect is in the resolved settings. An edit here retrains nothing.
BOOKKEEPING = (
    *("errors", "files", "compiling", "tensor_files", "parallel", "progress", "registry", "settings", "keys"),
    *("study", "datasets.building.download", "training.hardware"),
)
METRICS_MODULE = "graphshift.scoring.metrics"  # no import leads to it, because each metric is a part of its own


@dataclass(frozen=True)
class Part:
    name: str
    roots: tuple[str, ...]  # modules
    follows_imports: bool = True  # so that base classes and helpers count
    without: tuple[str, ...] = ()  # functions of these modules that belong to other parts

    @property
    def is_plug_in(self) -> bool:
        return self.roots[0] in PLUGIN_FILES

    def modules(self) -> set[str]:
        if not self.follows_imports:
            return set(self.roots)
        return reachable(self.roots, lambda module: self._read(module)[1])

    def source_digest(self) -> str:
        return digest(sorted(self._read(module)[0] for module in self.modules()))

    def _read(self, module: str) -> tuple[str, list[str]]:
        return _read(file := _file_of(module), file_stamp(file), self.without)


# Its imports belong to the parts below, so that a change to a reader of users' files rebuilds no benchmark.
DATA_STAGES = Part("data stages", ("graphshift.stages.data",), follows_imports=False)
SPLITTING = Part("splitting", ("graphshift.splits.parts",))
SPLIT_RULES = Part("split rules", ("graphshift.splits.rules", "graphshift.splits.folds"))
TRAINING = Part("training", ("graphshift.stages.train",))
EVALUATION = Part("evaluation", ("graphshift.stages.evaluate", METRICS_MODULE))
BLENDING = Part("blending", ("graphshift.stages.blend",))
DELIVERY = Part("delivery", ("graphshift.stages.deliver",))
PLUGIN_INTERFACE = Part("plug-in interface", ("graphshift.plugin",))
SHARED_PARTS = (DATA_STAGES, SPLITTING, SPLIT_RULES, TRAINING, EVALUATION, BLENDING, DELIVERY, PLUGIN_INTERFACE)


def registered_part(registry: Registry, name: str) -> Part:
    return Part(f"{registry.kind} {name}", (registry[name].__module__,))


def metric_part(name: str) -> Part:
    others = tuple(metric.of_one.__name__ for other, metric in METRICS.items() if other != name)
    return Part(f"metric {name}", (METRICS_MODULE,), without=others)


def reachable(roots: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(roots)
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += neighbours(module)
    return found


def decides_results(module: str) -> bool:
    package, _, inner = module.partition(".")
    if package != "graphshift" or module == METRICS_MODULE or not _file_of(module).is_file():
        return False
    return not any(f"{inner}.".startswith(f"{name}.") for name in BOOKKEEPING)


def _file_of(module: str) -> Path:
    return _file_in(PACKAGE, module)


@cache  # a plan asks this of each module for each of its cells
def _file_in(package: Path, module: str) -> Path:
    return package / f"{module.partition('.')[2].replace('.', '/')}.py"


@cache
def _read(file: Path, stamp: str, without: tuple[str, ...]) -> tuple[str, list[str]]:
    """A module's hash, and its imports that can decide a result. `stamp` keys the cache."""
    tree = computing_part(file.read_bytes(), without)
    return syntax_digest(tree), list(filter(decides_results, imports_of(tree)))
