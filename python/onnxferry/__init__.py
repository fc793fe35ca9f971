"""Exports models to ONNX, and checks that the file computes what the model computes."""

from onnxferry._api import (
    CheckedOp,
    Result,
    check,
    check_op,
    coverage,
    export,
    inspect,
    run,
)
from onnxferry._coverage import Coverage, CoverageRow, FrameworkCoverage
from onnxferry._errors import BadInputError, CheckFailedError, Error, UnsupportedError
from onnxferry._native import __version__
from onnxferry._options import Boundary
from onnxferry._report import (
    Blocker,
    CheckResult,
    Comparison,
    Deviation,
    Layer,
    Report,
    TensorType,
    ValueInfo,
)

__all__ = [
    "BadInputError",
    "Blocker",
    "Boundary",
    "CheckFailedError",
    "CheckResult",
    "CheckedOp",
    "Comparison",
    "Coverage",
    "CoverageRow",
    "Deviation",
    "Error",
    "FrameworkCoverage",
    "Layer",
    "Report",
    "Result",
    "TensorType",
    "UnsupportedError",
    "ValueInfo",
    "__version__",
    "check",
    "check_op",
    "coverage",
    "export",
    "inspect",
    "run",
]
