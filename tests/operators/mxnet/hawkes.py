"""The likelihood of marked events under Hawkes processes."""

from operators.cases import ALL, Case
from operators.inputs import Indices, Random, Values
from operators.tolerances import SUMS


def hawkes(lengths, **options):
    def positive(*shape):
        return Random(*shape, low=0.1, high=1.5)

    return Case(
        "_contrib_hawkesll",
        *(positive(2, 3), positive(3), positive(3), positive(2, 3), positive(2, 6)),
        *(Indices(2, 6, below=3, dtype="int32"), Values(lengths), Values([10, 12.5])),
        outputs=2,
        symbolic=ALL,
        within=SUMS.at("float32"),
        **options,
    )


CASES = [hawkes([6, 4], dtypes=("float32", "float64")), hawkes([0, 2.5])]
