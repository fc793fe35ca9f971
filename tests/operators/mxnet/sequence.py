"""Operators on batches of padded sequences."""

from operators.cases import ALL, NUMERIC, Case
from operators.inputs import Random, Values

OPERATORS = ("SequenceMask", "SequenceLast", "SequenceReverse")
LENGTHS = "use_sequence_length=True"


CASES = [
    *(
        case
        for op in OPERATORS
        for case in (
            Case(op, Random(4, 3, 2), symbolic=ALL),
            Case(op, LENGTHS, Random(4, 3, 2), Values([1, 4, 2]), dtypes=NUMERIC, symbolic=ALL),
            Case(op, LENGTHS, Random(4, 3), Values([3, 4, 2], dtype="int32"), symbolic=ALL),
            Case(op, LENGTHS, Random(4, 2, 3, 2), Values([2.7, 1.5])),
            Case(op, LENGTHS, Random(4, 3), Values([1, 2]), invalid="lengths"),
        )
    ),
    *(
        Case(op, LENGTHS, "axis=1", Random(3, 4, 2), Values([1, 4, 2]), symbolic=ALL)
        for op in ("SequenceMask", "SequenceLast")
    ),
    Case("SequenceLast", "axis=1", Random(3, 4, 2), symbolic=ALL),
    Case("SequenceMask", LENGTHS, "value=2.5", Random(4, 3), Values([0, 7, 2]), dtypes=NUMERIC),
    Case("SequenceMask", LENGTHS, "value=-1e18 axis=1", Random(2, 4), Values([1, 3])),
    Case("SequenceReverse", LENGTHS, Random(4, 3, 2), Values([0, 3, 2])),
    Case("SequenceReverse", "axis=1", Random(4, 3, 2), invalid="axis"),
]
