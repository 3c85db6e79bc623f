"""`freshness plan simulate`, `gate` and `verify`, as text and as JSON."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from msgspec.structs import asdict

from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page
from fetcher.plans.simulate import Gating, Simulation
from policies.simulator.grid import Grid
from policies.simulator.rollouts import Ranking


def as_json(as_of: date, result: Simulation[Any]) -> str:
    return document(as_of, outcome=result.task.outcome, **asdict(result.value))


def table(result: Simulation[Any], layout: Layout) -> str:
    page, value = Page(layout), result.value
    page.heading(result.task.summary)
    page.gap()
    if isinstance(value, Ranking):
        _plans(page, value, result.source.grid)
    elif isinstance(value, Gating):
        page.columns(_observations(value))
    else:
        page.fields((name, _shown(field)) for name, field in asdict(value).items())
    page.gap()
    for check in result.task.checks:
        page.text(f"{check.result}  {check.id}", colour="red" if check.result == "fail" else None)
        page.text(check.evidence, indent=6)
    for gap in result.task.unknowns:
        page.gap()
        page.text(f"{gap.item}: {gap.reason}. {gap.would_resolve}")
    return str(page)


def _plans(page: Page, ranking: Ranking, grid: Grid) -> None:
    rows = [["Plan", "Feasible", "Goal distance", "Risk", "Total"]]
    for plan in ranking.plans:
        energies = plan.goal_distance_energy, plan.cumulative_risk_energy, plan.objective(grid)
        rows.append([plan.sequence_id, "yes" if plan.feasible else "no", *map(_shown, energies)])
    page.columns(rows)
    page.gap()
    for plan in ranking.plans:
        if plan.violations:
            page.text(f"{plan.sequence_id}: {', '.join(plan.violations)}", indent=2, hang=2)


def _observations(gating: Gating) -> Iterator[list[str]]:
    yield ["Observation", "Decision", "Energy", "From"]
    for number, each in enumerate(gating.observations):
        causes = ", ".join(name for name, energy in each.terms.items() if energy)
        name = f"anomaly {number}" if number else "clean"
        yield [name, each.decision, _shown(each.energy), causes]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:f}".rstrip("0").rstrip(".")
    return "none" if value is None else str(value)
