"""Builds each model once, in `.cache/models` or the folder that ONNXFERRY_MODELS names."""

import ast
import hashlib
import os
import pickle
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from models.model import Files
from support.mxnet_env import ROOT, mxnet_environment, mxnet_python

CACHE = Path(os.environ.get("ONNXFERRY_MODELS", ROOT / ".cache" / "models"))
# Some GluonCV models fetch weights whatever they are told. Without a repository, they fail instead.
_ENVIRONMENT = mxnet_environment(MXNET_SUBGRAPH_BACKEND="NONE", MXNET_GLUON_REPO="none/")


class BuildError(Exception):
    pass


def _fingerprint(model):
    sources = [(Path(__file__).parent / f"{module}.py").read_text() for module in model.recipe()]
    code = [ast.unparse(ast.parse(source)) for source in sources]
    return hashlib.sha256(repr((model, code)).encode()).hexdigest()


def built(model):
    """The model's files with samples and MXNet's outputs, built first if missing or stale."""
    if model.original:
        built(model.original)
    files = Files(CACHE / model.name)
    stamp = files.folder / "fingerprint"
    with FileLock(CACHE / ".locks" / model.name):
        if stamp.exists() and stamp.read_text() == _fingerprint(model):
            return files
        shutil.rmtree(files.folder, ignore_errors=True)
        files.folder.mkdir()
        process = subprocess.run(
            [mxnet_python(model.mxnet), "-m", f"models.{model.recipe()[0]}"],
            input=pickle.dumps((model, files)),
            capture_output=True,
            env=_ENVIRONMENT,
            check=False,
        )
        if process.returncode != 0:
            raise BuildError(f"MXNet cannot build {model.name}:\n{process.stderr.decode()[-2000:]}")
        stamp.write_text(_fingerprint(model))
    return files
