"""Tables of figures, and the table of targets."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.commands import print_table

# By row, which is mostly a model, and then by column.
Figures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Target:
    measure: str
    goal: str
    measured: str
    met: bool


def each_at_most(measure: str, limit: float, ratios: dict[str, float]) -> Iterator[Target]:
    """The target of some ratios that are each listed, unless there are none."""
    if ratios:
        listed = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
        yield Target(measure, f"at most {limit:g} times", listed, max(ratios.values()) <= limit)


def ratios(figures: Figures, a: str, b: str, only: list[str] | None = None) -> dict[str, float]:
    """Column `a` over column `b`, in the rows that have both."""
    return {
        name: row[a] / row[b]
        for name, row in figures.items()
        if a in row and b in row and (only is None or name in only)
    }


def extreme(pick, values: dict[str, float], form: str = ".2f") -> str:
    """The value that `min` or `max` picks, with its name."""
    name = pick(values, key=values.get)
    return f"{values[name]:{form}} ({name})"


def print_figures(title: str, figures: Figures, digits: int = 1) -> None:
    columns = list(dict.fromkeys(name for row in figures.values() for name in row))
    body = [
        [label, *(f"{row[name]:.{digits}f}" if name in row else "-" for name in columns)]
        for label, row in figures.items()
    ]
    print_table([[title, *columns], *body])


def print_ratios(title: str, figures: Figures, pairs: list[tuple[str, str]]) -> None:
    table: Figures = {name: {} for name in [*figures, "geometric mean"]}
    for a, b in pairs:
        if column := ratios(figures, a, b):
            for name, ratio in (
                column | {"geometric mean": geometric_mean(column.values())}
            ).items():
                table[name][f"{a} / {b}"] = ratio
    print_figures(title, table, digits=2)


def print_targets(targets: list[Target]) -> None:
    body = [
        [each.measure, each.goal, each.measured, "yes" if each.met else "no"] for each in targets
    ]
    if body:
        print_table([["Measure", "Target", "Measured", "Met"], *body])
