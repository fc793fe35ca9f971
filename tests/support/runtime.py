"""Runs written files in ONNX Runtime."""

import onnxruntime


def load_session(model, threads=1):
    """A session with the optimisations that users get by default, from a path or bytes."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_session(session, arrays):
    """The outputs in order. Arrays that the file has no input for are left out."""
    return session.run(None, {value.name: arrays[value.name] for value in session.get_inputs()})
