"""Plants faults in one model of every family for each seed, and prints each miss and the counts."""

import argparse
import faulthandler
import fnmatch
import resource
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from planted_faults.campaign import CAUGHT, FALSE_ALARM, MISSED, STOPPED, Result, run
from planted_faults.effect import DOES_NOT_LOAD, NEVER_RUNS, NO_EFFECT
from planted_faults.subjects import FAMILIES

_CRASH = "crash"
_OUTCOMES = (CAUGHT, MISSED, STOPPED, NO_EFFECT, NEVER_RUNS, DOES_NOT_LOAD, FALSE_ALARM, _CRASH)
_MOST_BYTES = 4 << 30  # A fault may ask for any amount.


class Worker:
    """A process apart, since some faults crash ONNX Runtime. It prints where it died."""

    def __init__(self):
        self._pool = None

    def run(self, *arguments):
        self._pool = self._pool or ProcessPoolExecutor(1, initializer=faulthandler.enable)
        try:
            return self._pool.submit(run, *arguments).result()
        except BrokenProcessPool:
            self._pool = None
            return [Result(_CRASH, "any kind", "its faults are left out")]

    def close(self):
        if self._pool:
            self._pool.shutdown()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, help="how many seeds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--family", default="*", help="a wildcard, such as 'operators/*'")
    parser.add_argument("--no-anchors", action="store_true", help="as another exporter's files")
    options = parser.parse_args()

    resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    groups, kinds, total = defaultdict(Counter), defaultdict(Counter), Counter()
    with tempfile.TemporaryDirectory() as folder, closing(Worker()) as worker:
        for seed in range(options.first, options.first + options.seeds):
            for family in fnmatch.filter(FAMILIES, options.family):
                for outcome, kind, detail in worker.run(
                    family, seed, Path(folder), not options.no_anchors
                ):
                    for counts in (groups[family.partition("/")[0]], kinds[kind], total):
                        counts[outcome] += 1
                    if outcome in (MISSED, FALSE_ALARM, _CRASH):
                        print(f"{outcome}: {family}, seed {seed}, {kind}: {detail}", flush=True)

    print(f"\n{'':20}", *(f"{outcome:>14}" for outcome in _OUTCOMES))
    for name, counts in (groups | kinds | {"all": total}).items():
        print(f"{name:20}", *(f"{counts[outcome]:14}" for outcome in _OUTCOMES))
    return 1 if total[FALSE_ALARM] or total[MISSED] > 0.01 * (total[CAUGHT] + total[MISSED]) else 0


if __name__ == "__main__":
    sys.exit(main())
