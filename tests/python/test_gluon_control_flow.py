"""Loops and branches as Gluon itself saves them. `tests/data/mxnet/make.py` has the model."""

import numpy as np

import onnxferry
from support.mxnet_env import ROOT
from support.runtime import load_session, run_session

DATA = ROOT / "tests" / "data" / "mxnet"


def test_an_encoder_and_a_greedy_decoder(tmp_path):
    written = tmp_path / "translator.onnx"
    onnxferry.export(DATA / "translator", written, inputs={"data": ("T", "N")})
    recorded = np.load(DATA / "translator-run.npz")
    words, state = run_session(load_session(written), recorded)
    np.testing.assert_array_equal(words, recorded["written"], strict=True)
    np.testing.assert_allclose(state, recorded["state"], atol=1e-5, strict=True)
