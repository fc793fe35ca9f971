"""Times whole commands beside MXNet's exporter, interleaved, and prints medians and ratios."""

import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.commands import (
    THREADS,
    Command,
    make_parser,
    measure,
    mxnet_export,
    print_table,
    select,
    source_arguments,
)
from models.cache import CACHE, built
from models.comparison import difference_in_any_order
from models.model import Files, Model
from support.runtime import load_session, run_session

MODELS = [
    "resnet50_v1",
    "mobilenetv2_1.0",
    "densenet121",
    "inceptionv3",
    "vgg16",
    "squeezenet1.1",
    "resnet152_v2",
    "ssd_512_mobilenet1.0_coco",
    "yolo3_darknet53_voc",
    "bert_12_768_12",
    "standard_lstm_lm_200",
]

CHECKED = "export"
UNCHECKED = "export --no-check"
PEER = "MXNet's exporter"
COPY = "cp and sync"
FIRST_RUN = "load and first run"
OUR_FILE = "our file"
PEER_FILE = "MXNet's file"

TIME_RATIOS = [
    (PEER, CHECKED),
    (PEER, UNCHECKED),
    (UNCHECKED, COPY),
    (CHECKED, FIRST_RUN),
    (OUR_FILE, PEER_FILE),
]
MEMORY_RATIOS = [(CHECKED, PEER)]
RUNS_PER_ROUND = 5

Medians = dict[str, dict[str, float]]


@dataclass
class Series:
    """One model's measurements, by what was measured."""

    milliseconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    megabytes: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


def commands_for(
    model: Model, files: Files, onnxferry: Path, folder: Path, every_command: bool
) -> dict[str, Command]:
    source = source_arguments(files, model.fixed_inputs())
    ours = folder / "ours.onnx"
    copy = 'cp --reflink=never "$0" "$1" && sync "$1"'
    commands: dict[str, Command] = {
        CHECKED: [onnxferry, "export", *source, "-o", ours],
        UNCHECKED: [onnxferry, "export", *source, "-o", folder / "unchecked.onnx", "--no-check"],
        PEER: mxnet_export(model, files, folder / "peer.onnx"),
        COPY: ["sh", "-c", copy, files.params, folder / "copy"],
    }
    if every_command:
        commands |= {
            "inspect": [onnxferry, "inspect", *source],
            "check": [onnxferry, "check", source[0], ours, *source[1:]],
            "run": [onnxferry, "run", ours, "--sample", files.sample(0), "-o", folder / "out.npz"],
        }
    return commands


def time_commands(commands: dict[str, Command], folder: Path, rounds: int, series: Series) -> None:
    """An uncounted first round warms the page cache, and drops the peer if it cannot export."""
    working = dict(commands)
    for counted in [False] + [True] * rounds:
        for path in folder.iterdir():
            path.unlink()
        for name, command in list(working.items()):
            result = measure(command)
            if result.status != 0 and name != PEER:
                raise SystemExit(f"{name} failed:\n{result.messages}")
            if result.status != 0:
                del working[name]
            elif counted:
                series.milliseconds[name].append(result.seconds * 1e3)
                series.megabytes[name].append(result.peak_bytes / 1e6)


def time_files(model: Model, files: Files, folder: Path, rounds: int, series: Series) -> None:
    """Times both files in ONNX Runtime: the peer's only if it is right."""
    sample, expected = files.load(0)

    def fault_of(path: Path) -> str | None:
        try:
            outputs = run_session(load_session(path, THREADS), sample)
        except Exception as error:
            return str(error)
        fault: str | None = difference_in_any_order(model, outputs, expected)
        return fault

    paths = {OUR_FILE: folder / "ours.onnx", PEER_FILE: folder / "peer.onnx"}
    if fault := fault_of(paths[OUR_FILE]):
        raise SystemExit(f"our export of {model.name} is wrong: {fault}")
    if fault_of(paths[PEER_FILE]):
        del paths[PEER_FILE]
    for _ in range(rounds):
        for name, path in paths.items():
            start = time.perf_counter()
            session = load_session(path, THREADS)
            run_session(session, sample)
            if name == OUR_FILE:
                series.milliseconds[FIRST_RUN].append((time.perf_counter() - start) * 1e3)
            for _ in range(RUNS_PER_ROUND):
                start = time.perf_counter()
                run_session(session, sample)
                series.milliseconds[name].append((time.perf_counter() - start) * 1e3)
            # Its threads spin while they wait, which would slow the other file.
            del session


def print_figures(title: str, figures: Medians, digits: int) -> None:
    columns = list(dict.fromkeys(name for row in figures.values() for name in row))
    body = [
        [model, *(f"{row[name]:.{digits}f}" if name in row else "-" for name in columns)]
        for model, row in figures.items()
    ]
    print_table([[title, *columns], *body])


def ratios_of(medians: Medians, pairs: list[tuple[str, str]]) -> Medians:
    ratios = {
        model: {f"{a} / {b}": row[a] / row[b] for a, b in pairs if a in row and b in row}
        for model, row in medians.items()
    }
    columns = defaultdict(list)
    for row in ratios.values():
        for name, ratio in row.items():
            columns[name].append(ratio)
    means = {name: geometric_mean(values) for name, values in columns.items()}
    return ratios | {"geometric mean": means}


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--every-command", action="store_true", help="inspect, check and run too")
    options = parser.parse_args()
    times: Medians = {}
    memory: Medians = {}
    for model in select(options.models or MODELS):
        files, series = built(model), Series()
        # Beside the weights, since the system's temporary folder may be in memory.
        with tempfile.TemporaryDirectory(dir=CACHE) as name:
            folder = Path(name)
            commands = commands_for(model, files, options.onnxferry, folder, options.every_command)
            time_commands(commands, folder, options.rounds, series)
            time_files(model, files, folder, options.rounds, series)
        times[model.name] = {name: median(values) for name, values in series.milliseconds.items()}
        memory[model.name] = {name: median(values) for name, values in series.megabytes.items()}
    print(f"Medians of {options.rounds} interleaved rounds on {THREADS} threads.\n")
    print_figures("Time, ms", times, digits=1)
    print_figures("Peak memory, MB", memory, digits=0)
    print_figures("Time ratios", ratios_of(times, TIME_RATIOS), digits=2)
    print_figures("Memory ratios", ratios_of(memory, MEMORY_RATIOS), digits=2)


if __name__ == "__main__":
    main()
