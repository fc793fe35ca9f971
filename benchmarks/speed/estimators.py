"""Exports of scikit-learn's families, beside skl2onnx's."""

from functools import partial

from benchmarks.speed.tables import Figures, Target, print_figures, print_ratios
from benchmarks.speed.timing import Setup, scratch_folder, time_calls


def beside_skl2onnx(setup: Setup) -> list[Target]:
    """Leaves the full forest, which is slow to convert, to `benchmarks.estimators`."""
    # Only this section needs scikit-learn and skl2onnx.
    from benchmarks.estimator_models import FULL_FOREST, TASKS
    from benchmarks.estimators import EXPORTERS, OURS, PEER

    times: Figures = {}
    for name in [name for name in TASKS if name != FULL_FOREST]:
        estimator, sample, _ = TASKS[name].fitted()
        with scratch_folder() as folder:
            exports = {
                side: partial(export, estimator, sample, folder / f"{side}.onnx")
                for side, export in EXPORTERS.items()
            }
            times[name] = time_calls(exports, setup.rounds)
    print_figures("Export from Python, ms", times)
    print_ratios("Time ratios", times, [(PEER, OURS)])
    return []
