"""What an export, a check or an inspection found. All of it is plain data that can be pickled."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from onnxferry._native import Renderings

Shape = tuple[int | str | None, ...]
"""Each size is a number, the name of a symbol, or None where it is unknown."""


@dataclass(frozen=True)
class TensorType:
    dtype: str
    shape: Shape


@dataclass(frozen=True)
class ValueInfo:
    """An input or output. One that lies behind a blocker has no dtype and no shape."""

    name: str
    dtype: str | None
    shape: Shape | None


@dataclass(frozen=True)
class Layer:
    """An operator of the source model. `outputs=[f"#{layer.id}"]` selects it."""

    id: int
    name: str
    op: str
    outputs: tuple[TensorType, ...]


@dataclass(frozen=True)
class Blocker:
    """A layer that cannot be exported, because it is unsupported or else invalid."""

    node: int
    unsupported: bool
    context: str
    reason: str


@dataclass(frozen=True)
class Comparison:
    """The worst that one layer or output did, over all samples."""

    name: str
    op: str
    error: float
    tolerance: float
    passed: bool
    detail: str


@dataclass(frozen=True)
class CheckResult:
    """`regions` compares layer by layer, and `outputs` end to end."""

    passed: bool
    samples: tuple[str, ...]
    unproven: tuple[str, ...]
    near_ties: int
    first_fault: Comparison | None
    outputs: tuple[Comparison, ...]
    regions: tuple[Comparison, ...] = field(repr=False)


@dataclass(frozen=True)
class Deviation:
    """How far `dtype=` or `fast_int8=` moves an output from that of the unconverted model."""

    output: str
    largest_difference: float
    largest_value: float


@dataclass(frozen=True)
class Rendered:
    """Prints as text, and gives the other forms that the command line can write."""

    _renderings: Renderings | dict[str, str] = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._renderings["text"].rstrip("\n")

    def to_json(self) -> str:
        """Everything, for scripts."""
        return self._renderings["json"]

    def to_markdown(self) -> str:
        """Everything, for bug reports."""
        return self._renderings["markdown"]

    def to_html(self) -> str:
        """Everything, as one self-contained page. Save it as UTF-8."""
        return self._renderings["html"]


@dataclass(frozen=True)
class Report(Rendered):
    """What a call found, as far as it came. Print it for a summary."""

    status: Literal["ok", "bad_input", "unsupported", "check_failed", "error"]
    message: str
    model: str
    file: Path | None
    external_data: Path | None
    file_bytes: int
    opset: int
    inputs: tuple[ValueInfo, ...]
    outputs: tuple[ValueInfo, ...]
    weight_count: int
    notes: tuple[str, ...]
    blockers: tuple[Blocker, ...]
    deviations: tuple[Deviation, ...]
    check: CheckResult | None
    layers: tuple[Layer, ...] = field(repr=False)

    @classmethod
    def _parse(
        cls, renderings: Renderings, file: Path | None, external_data: Path | None
    ) -> Report:
        """The paths come apart, since JSON cannot hold one that is not UTF-8."""
        fields = parse_json(renderings["json"], _RECORDS)
        del fields["onnxferry"]
        return cls(renderings, **fields | {"file": file, "external_data": external_data})


_RECORDS = (TensorType, ValueInfo, Layer, Blocker, Comparison, CheckResult, Deviation)
# JSON writes infinity as null.
_MAY_BE_INFINITE = ("error", "tolerance", "largest_difference")


def parse_json(text: str, records: tuple[type[Any], ...]) -> Any:
    """Makes arrays tuples, and each object the dataclass among `records` that has its keys."""
    by_keys = {frozenset(record.__dataclass_fields__): record for record in records}

    def convert(key: str, value: Any) -> Any:
        if value is None and key in _MAY_BE_INFINITE:
            return math.inf
        return tuple(value) if isinstance(value, list) else value

    def build(pairs: list[tuple[str, Any]]) -> Any:
        fields = {key: convert(key, value) for key, value in pairs}
        return by_keys.get(frozenset(fields), dict)(**fields)

    return json.loads(text, object_pairs_hook=build)
