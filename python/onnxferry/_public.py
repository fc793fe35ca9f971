"""What the package offers."""

from onnxferry._api import (
    CheckedOp,
    Converted,
    Result,
    check,
    check_op,
    convert,
    coverage,
    export,
    inspect,
    run,
)
from onnxferry._coverage import Coverage, CoverageRow, FrameworkCoverage
from onnxferry._errors import BadInputError, CheckFailedError, Error, UnsupportedError
from onnxferry._native import __version__
from onnxferry._operators import Operator
from onnxferry._options import Options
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
    "CheckFailedError",
    "CheckResult",
    "CheckedOp",
    "Comparison",
    "Converted",
    "Coverage",
    "CoverageRow",
    "Deviation",
    "Error",
    "FrameworkCoverage",
    "Layer",
    "Operator",
    "Options",
    "Report",
    "Result",
    "TensorType",
    "UnsupportedError",
    "ValueInfo",
    "__version__",
    "check",
    "check_op",
    "convert",
    "coverage",
    "export",
    "inspect",
    "run",
]
