"""The `onnxferry` command, which runs the same code as the C++ binary."""

from __future__ import annotations

import os
import signal
import sys

from onnxferry import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from onnxferry._graph import LiveModel
    from onnxferry._operators import Operator
    from onnxferry._options import Options


class _Script:
    """What Python adds to the command. Its imports wait, so that the command starts quickly."""

    def __init__(self) -> None:
        self._operators: list[Operator] = []

    def load_operators(self, file: Path, options: _native.Options) -> None:
        from onnxferry._operators import add_operators, operators_in

        found = operators_in(file)
        add_operators(options, found)
        self._operators += found

    def read_pickle(
        self,
        model: Path,
        samples: list[Path],
        outputs: list[str],
        dtype: str,
        check: bool,
        seed: int,
        renames: dict[str, str],
        file: Path | None,
    ) -> LiveModel:
        from onnxferry._errors import BadInputError
        from onnxferry._frameworks import read_estimator

        if len(samples) != 1:
            raise BadInputError(f"{model}: give one --sample, a file with rows of what it takes")
        options: Options = {
            "sample": samples[0],
            "outputs": outputs,
            "dtype": dtype or None,
            "check": check,
            "seed": seed,
            "rename": renames,
            "operators": self._operators,
        }
        return read_estimator(model, options, file)


def main() -> int:
    # Python's own handlers would wait for the command to return. Ending at once leaves no
    # unfinished file behind. A background job keeps ignoring Ctrl-C.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _native.main([os.fsencode(argument) for argument in sys.argv[1:]], _Script())


if __name__ == "__main__":
    sys.exit(main())
