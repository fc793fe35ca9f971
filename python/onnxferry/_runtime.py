"""ONNX Runtime, for the checks that ask for it."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


def _as_tensor(output: Any) -> Any:
    """ZipMap's list of maps becomes a matrix, as in our evaluator."""
    if not (isinstance(output, list) and all(isinstance(row, dict) for row in output)):
        return output
    return np.array([[row[key] for key in sorted(row)] for row in output], np.float32)


def load(onnx: bytes, folder: Path) -> Callable[[dict[str, Any]], list[Any]]:
    """`folder` is where the model's external data is."""
    onnxruntime = importlib.import_module("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised too.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(folder)
    )
    session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
    return lambda feeds: list(map(_as_tensor, session.run(None, feeds)))
