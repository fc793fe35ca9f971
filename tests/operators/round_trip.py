"""Holds a trial against its recording: our reference, our evaluator and ONNX Runtime."""

from contextlib import contextmanager

import numpy as np
import onnx

import onnxferry
from operators.cases import NEEDS_FLOAT32
from support.mxnet_files import params_bytes
from support.runtime import load_session, run_session

OPSETS = (17, 13, 28)


class MismatchError(Exception):
    pass


def opsets_of(case):
    return list(dict.fromkeys(max(opset, case.opset) for opset in OPSETS))


@contextmanager
def _way(name):
    """Says which way went wrong, whatever it raised."""
    try:
        yield
    except MismatchError as error:
        raise MismatchError(f"{name}: {error}") from None
    except Exception as error:
        raise MismatchError(f"{name}: {type(error).__name__}: {error}") from error


class RoundTrip:
    def __init__(self, trial, folder):
        self.trial = trial
        self.feeds = trial.feeds
        self.symbol = folder / "case-symbol.json"
        self.written = folder / "case.onnx"
        self.symbol.write_text(trial.symbol)
        self.params = folder / "case-0000.params"
        weights = {f"arg:{name}": array for name, array in trial.weights.items()}
        self.params.write_bytes(params_bytes(weights, numpy=trial.case.numpy))

    def expect_agreement(self, expected):
        with _way("our reference"):
            outputs = onnxferry.run(self.symbol, self.feeds, params=self.params)
            self._compare(outputs.values(), expected)
        fixed, symbolic = self.trial.fixed_shapes(), self.trial.symbolic_shapes()
        for shapes in [fixed] if symbolic == fixed else [fixed, symbolic]:
            checked = None
            for opset in opsets_of(self.trial.case):
                with _way(f"opset {opset}, shapes {list(shapes.values())}"):
                    graph = self._hold_export(shapes, opset, expected, checked)
                checked = checked or graph

    def expect_error(self, kind, text):
        try:
            self._export(self.trial.fixed_shapes(), opsets_of(self.trial.case)[0])
        except Exception as error:
            if isinstance(error, kind) and text in str(error):
                return
            found = f"{type(error).__name__}: {error}"
        else:
            found = "a file"
        raise MismatchError(f"expected {kind.__name__} with {text!r}, got {found}")

    def expect_refusal(self, expected):
        self.expect_error(onnxferry.UnsupportedError, self.trial.refused)
        if expected and self.trial.refused == NEEDS_FLOAT32["float64"]:
            with _way("narrowed to float32"):
                self._hold_narrowed(expected)

    def _export(self, shapes, opset, **options):
        inputs = {name: (shape, self.feeds[name].dtype.name) for name, shape in shapes.items()}
        with_sample = {"sample": self.feeds} if self.feeds else {}
        options |= {"params": self.params, "inputs": inputs, "opset": opset} | with_sample
        onnxferry.export(self.symbol, self.written, **options)

    def _hold_export(self, shapes, opset, expected, checked):
        """Returns the written graph. The export's own check is not repeated on `checked`."""
        with _way("export"):
            self._export(shapes, opset, check=checked is None)
            data = self.written.read_bytes()
            graph = onnx.load_from_string(data).graph
            if checked is not None and graph != checked:
                self._export(shapes, opset)
        with _way("onnx.checker"):
            onnx.checker.check_model(data, full_check=True)
        with _way("our evaluator"):
            feeds = {value.name: self.feeds[value.name] for value in graph.input}
            self._compare(onnxferry.run(self.written, feeds).values(), expected)
        with _way("ONNX Runtime"):
            self._compare(run_session(load_session(data), feeds), expected)
        return graph

    def _hold_narrowed(self, expected):
        self._export(self.trial.fixed_shapes(), opsets_of(self.trial.case)[0], dtype="float32")
        feeds = {
            value.name: self.feeds[value.name].astype(
                onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type)
            )
            for value in onnx.load(self.written).graph.input
        }

        def narrow(arrays):
            return [a.astype(np.float32) if a.dtype == np.float64 else a for a in arrays]

        self._compare(narrow(run_session(load_session(self.written), feeds)), narrow(expected))

    def _compare(self, actual, expected):
        case = self.trial.case
        actual = [np.asarray(array) for array in actual]
        if len(actual) != len(expected):
            raise MismatchError(f"got {len(actual)} outputs, expected {len(expected)}")
        if case.defined:
            actual, expected = case.defined(actual), case.defined(expected)
        several = isinstance(case.within, list | tuple)
        tolerances = case.within if several else [case.within] * len(expected)
        for index, (ours, theirs, within) in enumerate(
            zip(actual, expected, tolerances, strict=True)
        ):
            if difference := within.at(self.trial.dtype).difference(ours, theirs):
                raise MismatchError(f"output {index}: {difference}")
