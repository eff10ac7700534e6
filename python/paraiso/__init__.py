"""Paraiso turns a recipe for a PDE scheme into a tuned solver."""

from ._frames import open
from ._solver import Solver
from ._tuning import Tuning, compare, tune

__all__ = ["Solver", "Tuning", "compare", "open", "tune"]
