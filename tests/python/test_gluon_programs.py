"""Files that Gluon 2 saves for each of its functions and layers, against what it computes."""

import subprocess
from functools import reduce

import pytest

import onnxferry
from gluon_programs.catalogue import PROGRAMS
from models.model import Files
from operators.tolerances import SUMS, Tolerance
from support.mxnet_env import mxnet_environment, mxnet_python
from support.runtime import load_session, run_session

pytestmark = pytest.mark.corpus


def difference(program, files):
    """Describes what goes wrong between Gluon's files and ONNX Runtime, or returns None."""
    sample, expected = files.load(0)
    written = files.folder / "model.onnx"
    inputs = {name: (array.shape, array.dtype.name) for name, array in sample.items()}
    try:
        onnxferry.export(files.symbol, written, inputs=inputs, sample=sample)
    except onnxferry.Error as error:
        is_refusal = isinstance(error, onnxferry.UnsupportedError)
        return (
            None if is_refusal and program.refused and program.refused in str(error) else str(error)
        )
    if program.refused:
        return "it is not refused"
    tolerance = reduce(Tolerance.at, (array.dtype.name for array in sample.values()), SUMS)
    outputs = zip(run_session(load_session(written), sample), expected, strict=True)
    return next(filter(None, (tolerance.difference(*pair) for pair in outputs)), None)


def test_every_program_exports_right(tmp_path):
    if not mxnet_python(2).exists():
        pytest.skip("real MXNet is not set up; run scripts/mxnet-env")
    command = [mxnet_python(2), "-m", "gluon_programs.builder", tmp_path]
    subprocess.run(command, env=mxnet_environment(MXNET_SUBGRAPH_BACKEND="NONE"), check=True)
    failures = [
        f"{program}\n    {found}"
        for index, program in enumerate(PROGRAMS)
        if (found := difference(program, Files(tmp_path / str(index))))
    ]
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
