"""The recorder's other end. Jobs run in forked processes, since MXNet aborts on some."""

import contextlib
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


def _serve(jobs, stream):
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, sys.stdout.fileno())
    os.dup2(silence, sys.stderr.fileno())
    for job in jobs:
        signal.alarm(_SECONDS_PER_JOB)
        try:
            result = _forward(*job)
        except Exception as error:
            result = _reason(error)
        pickle.dump(result, stream)
        stream.flush()


def _isolated(jobs):
    """The results of the jobs, as far as the first that ends the process."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        _serve(jobs, os.fdopen(writer, "wb"))
        os._exit(0)
    os.close(writer)
    results = []
    with os.fdopen(reader, "rb") as stream, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            results.append(pickle.load(stream))
    os.waitpid(child, 0)
    return results or ["MXNet crashed or hung"]


def main():
    jobs, jobs_per_process = pickle.load(sys.stdin.buffer)
    results = []
    while len(results) < len(jobs):
        results += _isolated(jobs[len(results) : len(results) + jobs_per_process])
    pickle.dump(results, sys.stdout.buffer)


if __name__ == "__main__":
    main()
