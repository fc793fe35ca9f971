"""Benchmarks, run from the checkout's root as `python -m benchmarks.NAME`.

They build their models with the same code as the tests.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
