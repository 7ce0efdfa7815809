"""What a plug-in builds on. docs/your-method.md explains it."""

from graphshift.datasets.building.from_function import dataset
from graphshift.graphs.batch import Edges, GraphBatch
from graphshift.methods.base import LossTerms, Method, Setup
from graphshift.methods.environments import EnvironmentMethod
from graphshift.methods.erm import ERM
from graphshift.methods.own_step import OwnStep
from graphshift.methods.terms import Diagnostic
from graphshift.nn.backbones.base import Backbone, Layer
from graphshift.nn.pyg_backbone import PyGBackbone
from graphshift.settings.search import LogUniform, OneOf

__all__ = [
    "ERM",
    "Backbone",
    "Diagnostic",
    "Edges",
    "EnvironmentMethod",
    "GraphBatch",
    "Layer",
    "LogUniform",
    "LossTerms",
    "Method",
    "OneOf",
    "OwnStep",
    "PyGBackbone",
    "Setup",
    "dataset",
]
