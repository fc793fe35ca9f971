"""Exports as whole commands, beside MXNet's exporter, a copy of the weights and ONNX Runtime."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import onnx

from benchmarks.commands import THREADS, Command, mxnet_export, select
from benchmarks.quantized import quantized
from benchmarks.speed.tables import (
    Figures,
    Target,
    each_at_most,
    extreme,
    print_figures,
    print_ratios,
    ratios,
)
from benchmarks.speed.timing import (
    Costs,
    Setup,
    copy_and_sync,
    scratch_folder,
    time_calls,
    time_commands,
)
from models.cache import built
from models.comparison import difference_in_any_order
from models.model import Model
from support.runtime import load_session, run_session

PROFILED = [
    "resnet50_v1",
    "mobilenetv2_1.0",
    "vgg16",
    "ssd_512_mobilenet1.0_coco",
    "bert_12_768_12",
    "standard_lstm_lm_200",
]
# These show whether tuning carries over, so do not profile them.
HELD_OUT = [
    "densenet121",
    "inceptionv3",
    "squeezenet1.1",
    "resnet152_v2",
    "resnext50_32x4d",
    "yolo3_darknet53_voc",
]
MODELS = PROFILED + HELD_OUT

CHECKED = "export"
UNCHECKED = "export --no-check"
PEER = "MXNet's exporter"
COPY = "cp and sync"
FIRST_RUN = "load and first run"
OUR_FILE = "our file"
PEER_FILE = "MXNet's file"
LARGEST = "largest tensor"

LEAST_MODELS = 10
RUNS_PER_ROUND = 5


def _export_costs(setup: Setup, model: Model, folder: Path, with_peer: bool) -> Costs:
    files, ours = built(model), folder / "ours.onnx"
    commands: dict[str, Command] = {
        CHECKED: setup.export(model, ours),
        UNCHECKED: setup.export(model, folder / "unchecked.onnx", "--no-check"),
        COPY: copy_and_sync(files.params, folder / "copy"),
    }
    if with_peer:
        commands[PEER] = mxnet_export(model, files, folder / "peer.onnx")
    costs = time_commands(commands, folder, setup.rounds, peers=[PEER])

    sample = files.load(0)[0]
    first_run = {FIRST_RUN: lambda: run_session(load_session(ours, THREADS), sample)}
    costs.milliseconds.update(time_calls(first_run, setup.rounds))
    weights = onnx.load(ours).graph.initializer
    costs.megabytes[LARGEST] = max((len(each.raw_data) for each in weights), default=0) / 1e6
    return costs


def _run_times(model: Model, folder: Path, rounds: int) -> dict[str, float]:
    """Times both files in ONNX Runtime: the peer's only if it is right."""
    sample, expected = built(model).load(0)
    runs = {}
    for name, path in {OUR_FILE: folder / "ours.onnx", PEER_FILE: folder / "peer.onnx"}.items():
        try:
            run = partial(run_session, load_session(path, THREADS), sample)
            fault = difference_in_any_order(model, run(), expected)
        except Exception as error:
            fault = str(error)
        if not fault:
            runs[name] = run
        elif name == OUR_FILE:
            raise SystemExit(f"our export of {model.name} is wrong: {fault}")
    return time_calls(runs, rounds, RUNS_PER_ROUND)


def _print(times: Figures, memory: Figures) -> None:
    print_figures("Time, ms", times)
    print_figures("Peak memory, MB", memory, digits=0)
    pairs = [(PEER, CHECKED), (PEER, UNCHECKED), (UNCHECKED, COPY), (CHECKED, FIRST_RUN)]
    print_ratios("Time ratios", times, [*pairs, (OUR_FILE, PEER_FILE)])


def _speed_up(measure: str, goal: int, gains: dict[str, float]) -> Iterator[Target]:
    if gains:
        mean = geometric_mean(gains.values())
        yield Target(
            f"{measure} against MXNet's exporter, geometric mean",
            f"{goal} times faster over {LEAST_MODELS} or more models, and none slower",
            f"{mean:.1f} over {len(gains)} models; least {extreme(min, gains, '.1f')}",
            mean >= goal and min(gains.values()) >= 1 and len(gains) >= LEAST_MODELS,
        )


def _targets(times: Figures, memory: Figures) -> Iterator[Target]:
    yield from _speed_up("Checked export", 5, ratios(times, PEER, CHECKED))
    yield from _speed_up("Unchecked export", 30, ratios(times, PEER, UNCHECKED))
    large = ["resnet50_v1", "vgg16", "bert_12_768_12"]
    yield from each_at_most(
        "Unchecked export against copying the weights", 2, ratios(times, UNCHECKED, COPY, large)
    )
    yield from each_at_most(
        "Checked export against ONNX Runtime's load and first run",
        4,
        ratios(times, CHECKED, FIRST_RUN, ["resnet50_v1"]),
    )
    # The peak counts mapped pages too, so it bounds the rest from above.
    beyond = {name: row[UNCHECKED] - row[LARGEST] for name, row in memory.items()}
    yield Target(
        "Peak memory, unchecked, less the largest tensor",
        "at most 64 MB",
        f"most {extreme(max, beyond, '.0f')}",
        max(beyond.values()) <= 64,
    )
    if shares := ratios(memory, CHECKED, PEER):
        yield Target(
            "Peak memory, checked, against MXNet's exporter",
            "at most a third",
            f"geometric mean {geometric_mean(shares.values()):.2f}; most {extreme(max, shares)}",
            max(shares.values()) <= 1 / 3,
        )
    if runs := ratios(times, OUR_FILE, PEER_FILE):
        mean = geometric_mean(runs.values())
        yield Target(
            "Our files in ONNX Runtime against the right ones of MXNet's exporter",
            "geometric mean at most 1.05 times, none over 1.3",
            f"{mean:.2f} over {len(runs)} models; most {extreme(max, runs)}",
            mean <= 1.05 and max(runs.values()) <= 1.3,
        )


def beside_mxnet(setup: Setup) -> Iterator[Target]:
    times: Figures = {}
    memory: Figures = {}
    for model in setup.models(MODELS):
        with scratch_folder() as folder:
            costs = _export_costs(setup, model, folder, setup.with_mxnet_exporter)
            times[model.name] = costs.milliseconds | _run_times(model, folder, setup.rounds)
            memory[model.name] = costs.megabytes
    _print(times, memory)
    return _targets(times, memory)


def of_int8_models(setup: Setup) -> list[Target]:
    """MXNet's exporter takes none of them, so they stand beside the limits alone."""
    times: Figures = {}
    memory: Figures = {}
    for model in [quantized(each, "naive") for each in select(["resnet50_v1", "mobilenetv2_1.0"])]:
        with scratch_folder() as folder:
            costs = _export_costs(setup, model, folder, with_peer=False)
        times[model.name], memory[model.name] = costs.milliseconds, costs.megabytes
    _print(times, memory)
    return []
