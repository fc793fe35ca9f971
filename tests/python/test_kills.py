"""Kills, signals and failing system calls, at random moments and at each step of a commit."""

import contextlib
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support.exports import COMMAND, Rivals, contents

in_both_forms = pytest.mark.parametrize(
    "external_data", [False, True], ids=["embedded", "external"]
)
# Without /proc, as on a file system without unnamed files, a pending file needs a name.
in_both_ways = pytest.mark.parametrize(
    "naming", [[], ["access:error=ENOENT"]], ids=["unnamed", "named"]
)
STEPS = ("fchmod", "write", "fsync", "flock", "linkat", "rename", "unlink")


def wait_until_writing(process, folder):
    while process.poll() is None:
        with contextlib.suppress(OSError):
            if any(
                fd.readlink().parent == folder for fd in Path(f"/proc/{process.pid}/fd").iterdir()
            ):
                return
        time.sleep(0.0005)


@in_both_forms
def test_kills_at_random_moments(tmp_path, external_data, request, capsys):
    rivals = Rivals(tmp_path, external_data, width=512, layers=4)
    kills, moments = request.config.getoption("--kills"), random.Random(0)
    outcomes, span, earlier = Counter(), 0.02, 0
    while outcomes["left the earlier export"] + outcomes["left the new one"] < kills:
        strays = rivals.strays()
        with subprocess.Popen([*rivals.export(1 - earlier), "--no-check"]) as process:
            wait_until_writing(process, rivals.folder)
            time.sleep(moments.uniform(0, span))
            process.kill()
        in_place = rivals.whole()
        if process.returncode == 0:
            assert in_place != earlier
            outcomes["came too late, and do not count"] += 1
        else:
            assert process.returncode == -signal.SIGKILL
            outcomes["left the earlier export" if in_place == earlier else "left the new one"] += 1
            outcomes["left another file too"] += bool(rivals.strays() - strays)
        # The span settles where a third of the moments come after the end, on any machine.
        span *= 0.8 if process.returncode == 0 else 1.12
        earlier = in_place
    with capsys.disabled():
        print(f"\nOf the kills{' with external data' * external_data}:", end="")
        print(*(f" {count} {outcome}" for outcome, count in sorted(outcomes.items())), sep=";")


@pytest.fixture
def traced(tmp_path):
    """Runs a program with faults injected. Gives its result, and the steps that it took."""
    if not shutil.which("strace") or subprocess.run(["strace", "-e", "none", "true"]).returncode:
        pytest.skip("strace does not work here")

    def run(program, *faults):
        log = tmp_path / "calls"
        options = [f"--trace=access,{','.join(STEPS)}", *(f"--inject={each}" for each in faults)]
        done = subprocess.run(
            ["strace", "-o", log, *options, *program], capture_output=True, text=True
        )
        calls = [line.partition("(")[0] for line in log.read_text().splitlines()]
        return done, [call for call in calls if call in STEPS]

    return run


def at_each_step(traced, rivals, program, naming, fault, among=STEPS):
    """Exports over the first model, with the fault at one call after another."""
    _, calls = traced(program, *naming)
    assert "rename" in calls
    assert ("linkat" in calls) != bool(naming)
    for call in among:
        for count in range(1, calls.count(call) + 1):
            rivals.reset(rivals.files[0])
            yield traced(program, *naming, f"{call}:{fault}:when={count}")[0]


@in_both_ways
@in_both_forms
def test_a_kill_at_each_step(folder, traced, external_data, naming):
    rivals = Rivals(folder, external_data)
    in_place = set()
    for done in at_each_step(traced, rivals, rivals.export(1), naming, "signal=KILL"):
        assert done.returncode == -signal.SIGKILL
        in_place.add(rivals.whole())
        if any(name.endswith(".data") for name in rivals.strays()):
            subprocess.run(rivals.export(1), check=True)
            assert all(name.startswith(".onnxferry-") for name in rivals.strays())
    assert in_place == {0, 1}


@in_both_ways
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=lambda sent: sent.name)
def test_a_signal_at_each_step_leaves_nothing_behind(folder, traced, sent, naming):
    rivals = Rivals(folder, external_data=True)
    for done in at_each_step(traced, rivals, rivals.export(1), naming, f"signal={sent.name}"):
        assert done.returncode == -sent
        assert not rivals.strays()


@in_both_ways
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=lambda sent: sent.name)
@pytest.mark.parametrize("as_script", [True, False], ids=["script", "function"])
def test_a_signal_in_python_leaves_nothing_behind(folder, traced, as_script, sent, naming):
    rivals = Rivals(folder, external_data=True)
    call = "import onnxferry, sys; onnxferry.export(*sys.argv[1:], external_data=True)"
    program = [sys.executable, "-B"] + (
        ["-m", "onnxferry", *rivals.export(1)[1:]]
        if as_script
        else ["-c", call, rivals.models[1], rivals.path]
    )
    for step, in_place in {"fchmod": 0, "rename": 1}.items():
        rivals.reset(rivals.files[0])
        done, _ = traced(program, *naming, f"{step}:signal={sent.name}:when=1")
        assert done.returncode == -sent
        assert contents(rivals.folder) == rivals.files[in_place]


@in_both_ways
def test_an_error_at_each_step_leaves_nothing_behind(folder, traced, naming):
    rivals = Rivals(folder, external_data=True)
    steps = ("write", "fsync", "linkat", "rename")
    for done in at_each_step(traced, rivals, rivals.export(1), naming, "error=EIO", steps):
        assert done.returncode == 2
        assert done.stderr == f"cannot write {rivals.path}: Input/output error\n"
        assert not rivals.strays()


def test_a_rival_spares_weights_whose_model_is_about_to_land(folder, traced):
    rivals = Rivals(folder, external_data=True)
    (weights,) = rivals.files[1].keys() - rivals.files[0].keys()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(traced, rivals.export(1), "rename:delay_enter=1s")
        while not (slow.done() or (rivals.folder / weights).exists()):
            time.sleep(0.005)
        subprocess.run(rivals.export(0), check=True)
    assert slow.result()[0].returncode == 0
    assert not rivals.strays()


def test_each_file_is_on_the_disk_before_the_next_depends_on_it(folder, traced):
    rivals = Rivals(folder, external_data=True)
    _, calls = traced(rivals.export(1), "access:error=ENOENT")
    order = [call for call in calls if call in ("fsync", "rename")]
    assert order[-6:] == 2 * ["fsync", "rename", "fsync"]


@in_both_ways
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGTERM], ids=lambda sent: sent.name)
@pytest.mark.parametrize("name", ["report.md", "outputs.npz"])
def test_reports_and_arrays_are_as_safe(folder, traced, name, sent, naming):
    rivals = Rivals(folder, external_data=False)
    onnx_file, written = shutil.move(rivals.path, folder), rivals.folder / name
    np.save(folder / "x.npy", np.ones((1, 64), np.float32))
    program = {
        "report.md": [COMMAND, "check", rivals.models[0], onnx_file, "-q", "--report", written],
        "outputs.npz": [COMMAND, "run", onnx_file, "--sample", folder / "x.npy", "-o", written],
    }[name]
    subprocess.run(program, check=True, capture_output=True)
    rivals.files = [{name: b"earlier"}, contents(rivals.folder)]
    for done in at_each_step(traced, rivals, program, naming, f"signal={sent.name}"):
        assert done.returncode == -sent
        assert not rivals.strays() or sent == signal.SIGKILL
