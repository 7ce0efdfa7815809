"""Whether a network can work on a data set, judged from the schema before any graph is built."""

from typing import Any

from graphshift.graphs.schema import Schema
from graphshift.nn.backbones.base import Backbone
from graphshift.registry import BACKBONES
from graphshift.settings.shared import BACKBONE_SETTINGS, ModelSettings


def network_objection(model: ModelSettings, schema: Schema, method: Any) -> str | None:
    layer = BACKBONES[model.backbone]
    if objection := layer.objection(model, schema):
        return objection
    if method.wraps_layers and issubclass(layer, Backbone):
        return f"it changes the backbone's layers, and '{model.backbone}' is a whole network. Choose another backbone."
    reads_tree_root = model.readout == "root" and not schema.roots
    if reads_tree_root and not schema.parses:
        return "only parses, and the subgraphs of a node or edge task, have a root. Choose another `model.readout`."
    if not method.keeps_edges and (layer.reads_arcs or reads_tree_root):
        reader, setting = (model.backbone, "backbone") if layer.reads_arcs else ("root", "readout")
        return f"it rewires the graph, which leaves no arcs for '{reader}' to follow. Choose another `model.{setting}`."
    return None


def unread_setting(model: ModelSettings) -> str | None:
    """An objection to a setting that was changed for a backbone that would ignore it."""
    for setting, backbone in BACKBONE_SETTINGS.items():
        if model.backbone != backbone and getattr(model, setting) != ModelSettings.model_fields[setting].default:
            return (
                f"only the backbone '{backbone}' reads `model.{setting}`, and '{model.backbone}' does not. Remove it."
            )
    return None
