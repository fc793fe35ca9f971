"""Hands graphs to real MXNet, which lives in an interpreter of its own."""

import pickle
import subprocess

import numpy as np

from support.mxnet_env import mxnet_environment, mxnet_python


def pack(array):
    """A form of an array that every version of NumPy can unpickle."""
    return array.dtype.name, array.shape, array.tobytes()


def unpack(packed):
    dtype, shape, data = packed
    return np.frombuffer(data, dtype).reshape(shape)


def run_in_mxnet(jobs, major=1, jobs_per_process=1):
    """For each (symbol JSON, arrays by name, NumPy mode): the outputs, or why MXNet gave none.

    Jobs that share a process run faster, but one that corrupts memory can spoil the next.
    """
    if not jobs:
        return []
    packed = [
        (symbol, {name: pack(array) for name, array in arrays.items()}, numpy)
        for symbol, arrays, numpy in jobs
    ]
    environment = mxnet_environment(
        MXNET_ENGINE_TYPE="NaiveEngine",
        MXNET_SUBGRAPH_BACKEND="NONE",
        OMP_NUM_THREADS="1",
        # Memory that MXNet leaves unwritten then stands out, and is the same in every recording.
        MALLOC_PERTURB_="165",
    )
    reply = subprocess.run(
        [mxnet_python(major), "-m", "operators.recorder_process"],
        input=pickle.dumps((packed, jobs_per_process)),
        stdout=subprocess.PIPE,
        env=environment,
        check=True,
    )
    return [
        result if isinstance(result, str) else [unpack(output) for output in result]
        for result in pickle.loads(reply.stdout)
    ]
