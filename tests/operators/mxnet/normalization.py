"""Normalisations."""

import numpy as np

from operators.cases import ALL, FLOATS, HALF_AS_SINGLE, Case, Node
from operators.inputs import Random, Values, Weight
from operators.tolerances import SUMS


def statistics(channels, **options):
    """Gamma, beta, the moving mean and the moving variance."""
    variance = Weight(channels, low=0.01, high=2, **options)
    return [*(Weight(channels, **options) for _ in range(3)), variance]


def batch_norm(op, attributes, shape, axis=1, **options):
    parameters = statistics(shape[axis])
    return Case(op, attributes, Random(shape), *parameters, within=SUMS, **options)


def batch_norm_as(op, *, relu, **options):
    """For the forms that MXNet's CPU wheels lack."""
    inputs = ["fix_gamma=False eps=0.01", Random(2, 3, 4, 5), *statistics(3)]
    derived = Node("BatchNorm", *inputs)
    if relu:
        derived = Node("Activation", "act_type=relu", derived)
    return Case(op, *inputs, within=SUMS, derived=derived, **options)


def affine(op, attributes, shape, size, **options):
    options = {"dtypes": FLOATS, "widened": HALF_AS_SINGLE, "within": SUMS} | options
    return Case(op, attributes, Random(shape), Weight(size), Weight(size), **options)


WIDE = ("float32", "float64")

BATCH_NORM = [
    *(
        batch_norm("BatchNorm", *row, dtypes=WIDE)
        for row in [
            ("", (2, 3, 4, 5)),
            (
                "fix_gamma=False eps=1e-5 momentum=0.5 use_global_stats=True",
                (2, 3, 4, 5),
            ),
            ("fix_gamma=False", (4, 3)),
            ("fix_gamma=False eps=0.3", (2, 3, 4)),
            ("fix_gamma=False", (2, 3, 2, 4, 5)),
            ("fix_gamma=False axis=-1", (2, 4, 4, 4), -1),
            ("fix_gamma=False axis=2", (2, 3, 4, 5), 2),
        ]
    ),
    batch_norm("BatchNorm", "axis=0", (3, 4), 0, symbolic=None),
    batch_norm("BatchNorm", "output_mean_var=True", (2, 3, 4, 5), dtypes=WIDE, outputs=3),
    *(
        Case(
            "BatchNorm",
            f"fix_gamma=False axis={axis}",
            Random(2, 3, 5, 3),
            *statistics(3, dtype="float32"),
            dtypes="float16",
            within=SUMS,
        )
        for axis in (1, 3)
    ),
    # A stored gamma of 0 is not read.
    Case(
        "BatchNorm",
        "fix_gamma=True",
        Values([[[[5]]]]),
        *(Values([value], weight=True) for value in (0, 0, 0, 1)),
        within=SUMS,
    ),
    batch_norm("BatchNorm_v1", "", (2, 3, 4, 5)),
    batch_norm(
        "BatchNorm_v1",
        "fix_gamma=False eps=0.1 output_mean_var=True",
        (4, 3),
        outputs=3,
    ),
    batch_norm("_contrib_SyncBatchNorm", "key=a", (2, 3, 4, 5)),
    batch_norm("_contrib_SyncBatchNorm", "key=a ndev=1 fix_gamma=False eps=0.1", (4, 3)),
    batch_norm(
        "_contrib_SyncBatchNorm",
        "key=a output_mean_var=True",
        (4, 3),
        refused="only in training",
    ),
    batch_norm("_contrib_BatchNormWithReLU", "", (2, 3, 4, 5)),
    batch_norm("_contrib_BatchNormWithReLU", "fix_gamma=False eps=0.1", (2, 8, 3, 5)),
    batch_norm_as("CuDNNBatchNorm", relu=False),
    batch_norm_as("_sg_onednn_batch_norm", relu=True, mxnet=2),
]

CASES = [
    *BATCH_NORM,
    affine("LayerNorm", "", (2, 3, 8), 8),
    affine("LayerNorm", "axis=1 eps=0.1", (2, 5, 5), 5),
    affine("LayerNorm", "axis=-2 eps=1e-12", (2, 3, 6, 4), 6),
    affine("LayerNorm", "axis=0", (7,), 7, symbolic=None),
    affine("LayerNorm", "output_mean_var=True", (2, 3, 8), 8, outputs=3),
    affine("LayerNorm", "axis=1 output_mean_var=True", (2, 6, 3), 6, outputs=3),
    Case("LayerNorm", Values(np.ones((2, 4))), Weight(4), Weight(4), within=SUMS),
    affine("LayerNorm", "axis=3", (2, 4), 4, invalid="axis"),
    affine("InstanceNorm", "", (2, 3, 4, 5), 3),
    affine("InstanceNorm", "eps=0.2", (2, 3, 7), 3),
    affine("InstanceNorm", "eps=1e-5", (2, 3, 2, 4, 5), 3),
    Case(
        "InstanceNorm",
        Random(2, 3, 4, 5, axes="N.HW"),
        Weight(3),
        Weight(3),
        within=SUMS,
    ),
    *(
        affine(
            "GroupNorm",
            f"num_groups={groups} {attributes}",
            shape,
            groups if version == 1 else shape[1],
            mxnet=version,
            outputs=outputs,
        )
        for version in (1, 2)
        for groups, attributes, shape, outputs in [
            (1, "", (2, 3, 5), 1),
            (2, "eps=0.1", (3, 6, 4, 5), 1),
            (4, "", (2, 4, 3, 5), 1),
            (3, "output_mean_var=True", (2, 6, 4, 5), 3),
        ]
    ),
    affine("GroupNorm", "num_groups=2", (2, 3, 4), 2, invalid="does not divide"),
    *(
        Case(
            "L2Normalization",
            attributes,
            Random(shape),
            dtypes=FLOATS,
            within=SUMS,
            symbolic=ALL,
        )
        for attributes, shape in [
            ("", (2, 5)),
            ("eps=0.5", (2, 3, 4, 5)),
            ("mode=channel eps=1e-5", (2, 3, 4, 5)),
            ("mode=channel", (2, 3, 4)),
            ("mode=spatial", (2, 3, 4, 5)),
        ]
    ),
    Case("L2Normalization", Values([[0, 0], [1e-6, 0]]), within=SUMS),
    Case("L2Normalization", "mode=channel", Random(2, 3), invalid="rank 3"),
    *(
        Case(
            "LRN",
            attributes,
            Random(2, 7, 3, 4, low=-9, high=9),
            within=SUMS,
            symbolic=ALL,
        )
        for attributes in [
            "nsize=5",
            "nsize=3 alpha=0.5 beta=0.6 knorm=1",
            "nsize=1 alpha=0.1",
            "nsize=9 alpha=0.2",
            "nsize=3 alpha=0.3 beta=-0.5",
            "nsize=3 alpha=0",
            "nsize=4 alpha=0.2",
            "nsize=2 alpha=0.2 beta=0.5",
        ]
    ),
]
