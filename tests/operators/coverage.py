"""The tables in `api/coverage`, which say what passed and which `onnxferry coverage` embeds."""

from dataclasses import dataclass, field

from filelock import FileLock

from operators.cases import WITH_BOOL
from operators.tolerances import DISTRIBUTION
from support.mxnet_env import ROOT


def _dtype_order(dtype):
    return (WITH_BOOL.index(dtype) if dtype in WITH_BOOL else len(WITH_BOOL), dtype)


@dataclass
class Row:
    op: str
    dtypes: set = field(default_factory=set)
    opsets: set = field(default_factory=set)
    cases: set = field(default_factory=set)
    notes: set = field(default_factory=set)

    def add_pass(self, trial, opsets):
        self.dtypes.add(trial.dtype)
        self.opsets.update(opsets)
        self.cases.add(trial.case)
        if trial.is_derived:
            self.notes.add("derived" if trial.case.derived else f"{trial.dtype} derived")
        if trial.case.within == DISTRIBUTION:
            self.notes.add("random")

    def add_refusal(self, trial):
        scope = f"{trial.dtype} " if isinstance(trial.case.refused, dict) else ""
        self.notes.add(f"{scope}refused: {trial.refused}")

    def __str__(self):
        dtypes = ",".join(sorted(self.dtypes, key=_dtype_order))
        opsets = ",".join(map(str, sorted(self.opsets)))
        notes = "; ".join(sorted(self.notes))
        return f"mxnet\t{self.op}\t{dtypes}\t{opsets}\t{len(self.cases)}\t{notes}"


def _path(family, framework):
    return ROOT / "api" / "coverage" / f"{framework}_{family}.tsv"


def load_rows(family, framework="mxnet"):
    path = _path(family, framework)
    lines = path.read_text().splitlines() if path.exists() else []
    return {line.split("\t")[1]: line for line in lines}


def update_row(family, op, row, framework="mxnet"):
    """Replaces the operator's row, or removes it if `row` is None. Safe across processes."""
    with FileLock(ROOT / ".cache" / "coverage.lock"):
        before = load_rows(family, framework)
        rows = {name: line for name, line in before.items() if name != op}
        if row is not None:
            rows[op] = str(row)
        if rows != before:
            _path(family, framework).parent.mkdir(exist_ok=True)
            _path(family, framework).write_text("".join(f"{rows[name]}\n" for name in sorted(rows)))
