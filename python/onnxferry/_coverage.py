"""Which operators are supported."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from onnxferry._report import Rendered, parse_json

if TYPE_CHECKING:
    from onnxferry._native import Renderings


@dataclass(frozen=True)
class CoverageRow:
    """An operator and what it passed. `notes` has its limits, or why it is not supported."""

    op: str
    family: str
    supported: bool
    for_inference: bool
    random: bool
    in_usual_exporter: bool
    usual_exporter_result: str
    cases: int
    dtypes: tuple[str, ...]
    opsets: str
    notes: str


@dataclass(frozen=True)
class FrameworkCoverage:
    """The counts are of operators that inference can need; `supported` leaves out random ones."""

    framework: str
    operators: int
    supported: int
    supported_random: int
    in_usual_exporter: int
    rows: tuple[CoverageRow, ...] = field(repr=False)


@dataclass(frozen=True)
class Coverage(Rendered):
    """Every operator, by framework. Print it for a table."""

    frameworks: dict[str, FrameworkCoverage]

    @classmethod
    def _parse(cls, renderings: Renderings) -> Coverage:
        parsed = parse_json(renderings["json"], (CoverageRow, FrameworkCoverage))
        return cls(renderings, {each.framework: each for each in parsed})
