"""The `onnxferry` command, which runs the same code as the C++ binary."""

import os
import signal
import sys
from pathlib import Path

from onnxferry import _native
from onnxferry._errors import BadInputError
from onnxferry._graph import LiveModel


def _read_pickle(
    model: Path, samples: list[Path], outputs: list[str], dtype: str, check: bool, file: Path | None
) -> LiveModel:
    if len(samples) != 1:
        raise BadInputError(f"{model}: give one --sample, a file with rows of what it takes")
    from onnxferry._sklearn import read_model  # Only now, so that the command starts without NumPy.

    return read_model(model, samples[0], outputs, dtype or None, check, file)


def main() -> int:
    # Python's own handlers would wait for the command to return. An unfinished file has no name,
    # so dying at once leaves nothing behind.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _native.main([os.fsencode(argument) for argument in sys.argv[1:]], _read_pickle)


if __name__ == "__main__":
    sys.exit(main())
