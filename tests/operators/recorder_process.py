"""The recorder's other end. Each job gets a forked process, since MXNet aborts on some."""

import os
import pickle
import re
import signal
import sys

import mxnet as mx

from operators.recorder import pack, unpack

_SECONDS_PER_JOB = 60


def _to_mxnet(array, numpy):
    if numpy:
        return mx.np.array(array.copy(), dtype=array.dtype).as_nd_ndarray()
    return mx.nd.array(array.copy(), dtype=array.dtype)


def _forward(text, packed, numpy):
    mx.npx.set_np(shape=numpy, array=False)
    mx.random.seed(0)
    if "_contrib_quantized_rnn" in text:
        # With AVX-512 VNNI, MXNet fails to lay out this operator's weights. Without VNNI, oneDNN's
        # sums overflow.
        os.environ["DNNL_MAX_CPU_ISA"] = "AVX2_VNNI"
    is_first_series = mx.__version__.startswith("1.")
    symbol = mx.sym.load_json(text) if is_first_series else mx.sym.fromjson(text)
    arrays = {name: _to_mxnet(unpack(array), numpy) for name, array in packed.items()}
    executor = (symbol.bind if is_first_series else symbol._bind)(
        mx.cpu(),
        args={name: arrays[name] for name in symbol.list_arguments()},
        aux_states={name: arrays[name] for name in symbol.list_auxiliary_states()},
        grad_req="null",
    )
    outputs = executor.forward(is_train=False)
    if numpy and is_first_series and arrays and any(output.shape == (0,) for output in outputs):
        # This executor leaves empty an output whose shape depends on the data. Gluon's does not.
        outputs = mx.nd.CachedOp(symbol)(*(arrays[name] for name in symbol.list_inputs()))
        outputs = outputs if isinstance(outputs, list) else [outputs]
    return [pack(output.asnumpy()) for output in outputs]


def _reason(error):
    """MXNet's message without its times, paths and stack, so that recordings are reproducible."""
    noise = r'Traceback.*|Stack trace.*|^\s*File ".*|^\s*\[bt\].*|\[[\d:]{8}\] \S+|0x[0-9a-f]+'
    return " ".join(re.sub(noise, "", str(error), flags=re.MULTILINE).split())[:300]


def _isolated(job):
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        signal.alarm(_SECONDS_PER_JOB)
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, sys.stdout.fileno())
        os.dup2(silence, sys.stderr.fileno())
        try:
            result = _forward(*job)
        except Exception as error:
            result = _reason(error)
        with os.fdopen(writer, "wb") as stream:
            pickle.dump(result, stream)
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as stream:
        reply = stream.read()
    _, status = os.waitpid(child, 0)
    return pickle.loads(reply) if status == 0 else "MXNet crashed or hung"


if __name__ == "__main__":
    pickle.dump([_isolated(job) for job in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
