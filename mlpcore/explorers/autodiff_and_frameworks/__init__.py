"""Lesson 15: automatic differentiation and frameworks."""

from ._accumulation import ZeroGrad
from ._expression_graph import ExpressionGraph
from ._network_graph import NetworkGraph

__all__ = ["ExpressionGraph", "NetworkGraph", "ZeroGrad"]
