"""What people call a study's methods and a split's parts. Files for programs keep the names of params.yaml."""

from collections import Counter

from graphshift.study.plan import Cell, Study

BUILT_IN = {
    "asap": "ASAP",
    "attention": "Attention",
    "boosting": "Boosted trees",
    "ciga": "CIGA",
    "coral": "CORAL",
    "cvg": "CVG",
    "dann": "DANN",
    "dir": "DIR",
    "dmpnn": "D-MPNN",
    "ensemble": "Ensemble",
    "erm": "ERM",
    "forest": "Random forest",
    "gala": "GALA",
    "gib": "GIB",
    "gil": "GIL",
    "gp": "Gaussian process",
    "grea": "GREA",
    "groupdro": "Group DRO",
    "gsat": "GSAT",
    "gsn": "GSN",
    "imold": "iMoLD",
    "irm": "IRM",
    "leci": "LECI",
    "mixup": "Mixup",
    "prune-edges": "PrunE",
    "topk": "Top-k",
    "vrex": "V-REx",
}
PART_NAMES = {"train": "Train", "id_val": "ID validation", "id_test": "ID test", "val": "Validation", "test": "Test"}


def display_names(study: Study) -> dict[str, str]:
    """By the name in params.yaml, which methods that would otherwise look alike keep."""
    chosen = study.report.names
    names = {cell.method: chosen.get(cell.method) or _default_name(cell, chosen) for cell in study.cells}
    uses = Counter(names.values())
    return {method: name if uses[name] == 1 else method for method, name in names.items()}


def _default_name(cell: Cell, chosen: dict[str, str]) -> str:
    """`cvg-no-r` is CVG (no-r). A plug-in, and a variant with a name of its own, are called what their author wrote."""
    base = chosen.get(cell.base) or BUILT_IN.get(cell.base)
    if base and cell.method == cell.base:
        return base
    if base and cell.method.startswith(f"{cell.base}-"):
        return f"{base} ({cell.method.removeprefix(f'{cell.base}-')})"
    return cell.method
