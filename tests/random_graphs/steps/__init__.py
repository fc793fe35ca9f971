"""The steps of a chain. Each draws an operator for the value `x`, or gives None if it has none.

A step leaves out what MXNet rejects or leaves undefined: an integer division by zero, a cast out of
range, the order of equal elements in a sort, and dtypes for which an operator has no CPU kernel.
"""

from random_graphs.step import KINDS
from random_graphs.steps import (
    control_flow,
    elementwise,
    layers,
    movement,
    numpy_math,
    numpy_movement,
    vision,
)

__all__ = [
    "KINDS",
    "control_flow",
    "elementwise",
    "layers",
    "movement",
    "numpy_math",
    "numpy_movement",
    "vision",
]
