"""Exports the corpus and the zoo at several seeds, and counts the checks that fail.

The corpus tests and the zoo benchmark show these exports to be right, and a seed has no bearing on
the file, so each failure is a false alarm. Once the models are built, only onnxferry runs.
"""

import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.commands import Command, make_parser, measure, print_table, select, source_arguments
from benchmarks.zoo import CHECK_FAILED
from models.cache import CACHE, built
from models.model import Model

OUTCOMES = ("passed", "false alarm", "error")


def export(model: Model, seed: int, onnxferry: Path) -> tuple[str, str]:
    source = source_arguments(built(model), model.symbolic_inputs())
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        command: Command = [onnxferry, "export", *source, *model.export_options]
        result = measure([*command, "--seed", str(seed), "-o", Path(folder) / "model.onnx"])
    outcome = {0: "passed", CHECK_FAILED: "false alarm"}.get(result.status, "error")
    return outcome, " ".join(result.messages.split())[:400] if result.status else ""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="how many seeds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    counts = Counter[str]()
    for seed in range(options.first, options.first + options.seeds):
        for model in select(options.models or ["*"]):
            before = cpu_seconds()
            outcome, detail = export(model, seed, options.onnxferry)
            counts[outcome] += 1
            cost = f"{cpu_seconds() - before:6.1f} CPU s"
            print(f"{model.name:48}seed {seed}{cost}  {outcome} {detail}".rstrip(), flush=True)
    print()
    print_table([list(OUTCOMES), [str(counts[outcome]) for outcome in OUTCOMES]])
    return 0 if counts.keys() == {"passed"} else 1


if __name__ == "__main__":
    sys.exit(main())
