"""Which kind of model a method trains."""

from graphshift.estimators.base import Model
from graphshift.estimators.neural import NeuralModel
from graphshift.registry import METHODS


def model_class(method: str) -> type[Model]:
    return NeuralModel if METHODS[method].is_network else METHODS[method]
