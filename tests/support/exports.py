"""Two models that are exported over each other, and what their folder may hold afterwards."""

import shutil
import subprocess
from pathlib import Path

import numpy as np

from support.built import BUILD
from support.mxnet_files import Node, Variable, save_model

COMMAND = BUILD / "cli" / "onnxferry"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def dense_model(prefix, value, width=64, layers=2):
    weights = {f"w{i}": np.full((width, width), value / width, np.float32) for i in range(layers)}
    x = Variable("data")
    for name in weights:
        x = Node("FullyConnected", x, Variable(name), f"num_hidden={width} no_bias=True")
    return save_model(prefix, [x], weights)


class Rivals:
    """`files[i]` is what an export of `models[i]` leaves in an empty folder."""

    def __init__(self, root, external_data, **size):
        self.flags = ["--external-data"] if external_data else []
        self.models = [dense_model(root / name, i + 1, **size) for i, name in enumerate("ab")]
        self.folder = Path(root, "out")
        self.path = self.folder / "net.onnx"
        self.files = []
        for i in range(len(self.models)):
            self.reset({})
            subprocess.run(self.export(i), check=True)
            self.files.append(contents(self.folder))
            assert len(self.files[i]) == 1 + external_data
        self.reset(self.files[0])

    def export(self, i):
        return [COMMAND, "export", self.models[i], "-o", self.path, "--quiet", *self.flags]

    def reset(self, files):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        for name, content in files.items():
            (self.folder / name).write_bytes(content)

    def whole(self):
        """Which model is in place, byte for byte and with its own data."""
        found = contents(self.folder)
        whole = [
            i
            for i, files in enumerate(self.files)
            if all(found.get(name) == content for name, content in files.items())
        ]
        assert len(whole) == 1, f"no export is whole among {sorted(found)}"
        return whole[0]

    def strays(self):
        """The other files in the folder."""
        return {file.name for file in self.folder.iterdir()} - self.files[self.whole()].keys()
