"""ONNX Runtime, for the checks that ask for it."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from onnxferry._errors import UnsupportedError


def _as_tensor(output: Any) -> Any:
    """ZipMap's list of maps becomes a matrix, as in our evaluator."""
    if not (isinstance(output, list) and all(isinstance(row, dict) for row in output)):
        return output
    return np.array([[row[key] for key in sorted(row)] for row in output], np.float32)


def _import_runtime() -> Any:
    try:
        return importlib.import_module("onnxruntime")
    except Exception as error:
        raise UnsupportedError(f"onnxruntime is installed, but does not import: {error}") from error


def load(
    onnx: bytes, folder: Path, unsaved: dict[bytes, memoryview] | None = None, threads: int = 0
) -> Callable[[dict[str, Any]], list[Any]]:
    """The model's files of external data are in `folder`, or else `unsaved`, by name."""
    onnxruntime = _import_runtime()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised too.
    options.intra_op_num_threads = threads
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.fsencode(folder)
    )
    if unsaved:
        lend = getattr(options, "add_external_initializers_from_files_in_memory", None)
        if lend is None:
            raise UnsupportedError("this onnxruntime reads only saved external data; upgrade it")
        lend(list(unsaved), list(unsaved.values()), list(map(len, unsaved.values())))
    session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
    return lambda feeds: list(map(_as_tensor, session.run(None, feeds)))
