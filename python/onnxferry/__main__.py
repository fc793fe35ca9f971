"""The `onnxferry` command, which runs the same code as the C++ binary."""

import os
import signal
import sys

from onnxferry import _native


def main() -> int:
    # Python's own handlers would wait for the command to return. An unfinished file has no name,
    # so dying at once leaves nothing behind.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _native.main([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
