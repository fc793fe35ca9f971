import sys
import time

import benchmarks.speed
from benchmarks.commands import THREADS, make_parser, select
from benchmarks.speed import estimators, exports, files, interfaces, scale
from benchmarks.speed.tables import print_targets
from benchmarks.speed.timing import Setup
from support.mxnet_env import ROOT

SECTIONS = {
    "exports": exports.beside_mxnet,
    "int8": exports.of_int8_models,
    "evaluator": files.evaluator_beside_runtime,
    "onnxslim": files.nodes_left_to_remove,
    "start-up": interfaces.start_up,
    "interfaces": interfaces.each_interface,
    "scikit-learn": estimators.beside_skl2onnx,
    "nodes": scale.with_nodes,
    "weights": scale.with_weights,
}


def main() -> None:
    parser = make_parser(benchmarks.speed.__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--section", action="append", choices=SECTIONS, help="by default all")
    parser.add_argument("--build", default=ROOT / "build", help="holds the native programs")
    parser.add_argument("--no-mxnet-exporter", action="store_true", help="the limits alone")
    options = parser.parse_args()
    setup = Setup(
        script=options.onnxferry,
        build=ROOT / options.build,
        rounds=options.rounds,
        chosen_models=select(options.models),
        with_mxnet_exporter=not options.no_mxnet_exporter,
    )
    print(f"Medians of {options.rounds} interleaved rounds on {THREADS} threads.\n")
    targets = []
    for name in options.section or SECTIONS:
        start = time.monotonic()
        targets += SECTIONS[name](setup)
        print(f"Section {name} took {time.monotonic() - start:.0f} s.\n", file=sys.stderr)
    print_targets(targets)


if __name__ == "__main__":
    main()
