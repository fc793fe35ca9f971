"""The written files: in our evaluator, and under a simplifier."""

from collections.abc import Iterator
from functools import partial

import onnx
import onnxslim

import onnxferry
from benchmarks.commands import THREADS
from benchmarks.speed.exports import MODELS, RUNS_PER_ROUND
from benchmarks.speed.tables import Figures, Target, each_at_most, extreme, print_figures, ratios
from benchmarks.speed.timing import Setup, scratch_folder, time_calls
from models.cache import built
from support.runtime import load_session, run_session

EVALUATOR, RUNTIME = "evaluator", "ONNX Runtime"
WRITTEN, REMOVED = "written", "removed by onnxslim"


def evaluator_beside_runtime(setup: Setup) -> Iterator[Target]:
    """The evaluator reads the file anew in each run, whereas the runtime's session is ready."""
    times: Figures = {}
    for model in setup.models(["resnet50_v1", "mobilenetv2_1.0", "bert_12_768_12"]):
        sample = built(model).load(0)[0]
        with scratch_folder() as folder:
            path = setup.exported(model, folder)
            runs = {
                EVALUATOR: partial(onnxferry.run, path, sample),
                RUNTIME: partial(run_session, load_session(path, THREADS), sample),
            }
            times[model.name] = time_calls(runs, setup.rounds, RUNS_PER_ROUND)
    print_figures("One run, ms", times)
    return each_at_most("The evaluator against ONNX Runtime", 2, ratios(times, EVALUATOR, RUNTIME))


def nodes_left_to_remove(setup: Setup) -> Iterator[Target]:
    nodes: Figures = {}
    for model in setup.models(MODELS):
        with scratch_folder() as folder:
            written = onnx.load(setup.exported(model, folder))
        count = len(written.graph.node)
        nodes[model.name] = {
            WRITTEN: count,
            REMOVED: count - len(onnxslim.slim(written).graph.node),
        }
    print_figures("Nodes", nodes, digits=0)
    shares = ratios(nodes, REMOVED, WRITTEN)
    total = sum(row[REMOVED] for row in nodes.values()) / sum(
        row[WRITTEN] for row in nodes.values()
    )
    yield Target(
        "Nodes that onnxslim can remove",
        "at most 2%",
        f"{total:.1%} of all; most {extreme(max, shares, '.1%')}",
        max(shares.values()) <= 0.02,
    )
