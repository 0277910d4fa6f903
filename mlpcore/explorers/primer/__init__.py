"""Appendix A: the mathematics and numpy that the course assumes."""

from ._arrays import Broadcasting, MatrixProduct
from ._calculus import ChainRule, Logarithm, PartialDerivatives, Tangent
from ._probability import BayesRule, Expectation, GaussianDensity

__all__ = [
    "BayesRule",
    "Broadcasting",
    "ChainRule",
    "Expectation",
    "GaussianDensity",
    "Logarithm",
    "MatrixProduct",
    "PartialDerivatives",
    "Tangent",
]
