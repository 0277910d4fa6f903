"""Multi-layer perceptrons in plain numpy, small enough to read in an evening."""

from ._classifier import Classifier, one_hot
from ._code_generation import plain_numpy, plain_pytorch
from ._fitting import fit
from ._model import Model
from ._network import Network
from ._serialization import load, save
from ._training import train

__all__ = [
    "Classifier",
    "Model",
    "Network",
    "fit",
    "load",
    "one_hot",
    "plain_numpy",
    "plain_pytorch",
    "save",
    "train",
]
