"""Holds random graphs against real MXNet: `PYTHONPATH=tests python -m random_graphs 5000`."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from random_graphs.chains import Chain
from random_graphs.judge import AGREES, WRONG, in_mxnet, judge


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many graphs to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    verdicts, operators = Counter(), set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        chains = [Chain(seed, folder) for seed in seeds]
        expected = in_mxnet(chains)
        for chain in chains:
            verdict, reason = judge(chain, folder, expected[chain])
            verdicts[verdict] += 1
            if verdict == AGREES:
                operators.update(step.op for step in chain.steps)
            else:
                print(f"{verdict}: {' '.join(reason.split())}\n  {chain}", flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common()))
    print(f"The graphs that agree hold {len(operators)} different operators.")
    return verdicts[WRONG] > 0


if __name__ == "__main__":
    sys.exit(main())
