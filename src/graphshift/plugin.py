"""What a plug-in builds on. docs/your-method.md is the tutorial."""

from graphshift.graphs.batch import Edges, GraphBatch
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.methods.environments import EnvironmentMethod
from graphshift.methods.erm import ERM
from graphshift.nn.backbones.base import Layer
from graphshift.settings.search import LogUniform, OneOf

__all__ = [
    "ERM",
    "Edges",
    "EnvironmentMethod",
    "GraphBatch",
    "Layer",
    "LogUniform",
    "LossTerms",
    "Method",
    "OneOf",
    "Setup",
]
