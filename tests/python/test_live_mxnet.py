"""Gluon blocks, modules and symbols, in the process that has real MXNet."""

import pytest

from support.built import execute
from support.mxnet_env import mxnet_python

pytestmark = pytest.mark.corpus

SET_UP = """
import mxnet as mx, numpy as np, onnxferry
from mxnet.gluon import nn

net = nn.HybridSequential()
net.add(nn.Conv2D(4, 3), nn.BatchNorm(), nn.GlobalAvgPool2D(), nn.Dense(3))
net.initialize(mx.init.Xavier())
try:
    onnxferry.convert(net)
    raise SystemExit("a block without a graph was taken")
except onnxferry.BadInputError as error:
    assert "hybridize" in str(error)
net.hybridize()
x = np.random.rand(2, 3, 8, 8).astype("f")
"""

CLASSIC = """
y = net(mx.nd.array(x)).asnumpy()
onnxferry.convert(net, sample=x, expect=y)
symbol = net(mx.sym.var("data"))
onnxferry.convert(symbol, params=net.collect_params(), sample=x, expect=y)
module = mx.mod.Module(symbol, label_names=[])
module.bind([("data", x.shape)], for_training=False)
module.init_params(mx.init.Xavier())
onnxferry.convert(module, sample=x, expect=module.predict(x).asnumpy())
"""

GLUON_2 = """
y = net(mx.np.array(x)).asnumpy()
onnxferry.convert(net, sample=x, expect=y)
"""


@pytest.mark.parametrize(("major", "program"), [(1, CLASSIC), (2, GLUON_2)], ids=["1.9", "2.0"])
def test_live_objects_give_mxnets_outputs(major, program):
    if not mxnet_python(major).exists():
        pytest.skip("real MXNet is not set up; run scripts/mxnet-env")
    execute(mxnet_python(major), "-c", SET_UP + program)
