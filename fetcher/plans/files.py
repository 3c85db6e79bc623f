"""The files that the plan commands read: goals, plans and outcomes, in TOML or JSON."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from msgspec import Meta, Struct

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, parse_toml, read_text, require_text
from policies.plans import breakdowns
from policies.plans.attempts import Attempt, Outcomes
from policies.plans.goals import Brief, Goal, WrittenGoal, written_goal
from policies.plans.patterns import PATTERNS, Trait
from policies.plans.records import Breakdown, Budget
from policies.plans.shaping import Plan

T = TypeVar("T")

_MAX_BYTES = 16 * 2**20
_ALLOWANCES = {"budget", *Budget.__struct_fields__}


class Document(NamedTuple):
    name: str
    data: dict[str, Any]
    toml: str

    def read_as(self, target: type[T]) -> T:
        return convert(self.data, target, self.name, self.toml)

    @property
    def is_plan(self) -> bool:
        return bool(self.data.keys() & {"breakdown", "goal_ref", "why_this_shape"})


class _OutcomesFile(Outcomes, frozen=True, kw_only=True):
    plan: str
    breakdown_ref: str = ""


class Alternatives(Struct, frozen=True):
    """Of what `propose` prints, the part that the simulator needs."""

    risks: tuple[Trait, ...] = ()
    other_breakdowns: Annotated[tuple[Breakdown, ...], Meta(max_length=len(PATTERNS))] = ()


def load(root: Path, path: Path) -> Document:
    name = str(path)
    text = read_text(root / path, name, limit=_MAX_BYTES)
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    data = parse_json(text, name) if is_json else parse_toml(text, name)
    if not isinstance(data, dict):
        raise InputError(f"{name}: expected one JSON object")
    if data.keys() >= {"artifacts", "checks"}:
        raise InputError(f"{name}: this is a receipt; give what --format json prints")
    require_text(data, name)
    return Document(name, data, "" if is_json else text)


def goal_in(document: Document) -> Goal:
    if document.is_plan:
        raise InputError(
            f"{document.name}: this is a plan already; give it to `freshness plan preview`"
        )
    return written_goal(document.read_as(WrittenGoal))


def plan_in(document: Document) -> Plan:
    """What `propose` or `preview` printed, or a bare breakdown."""
    if not (document.is_plan or "children" in document.data):
        raise InputError(
            f"{document.name}: not a plan; make one with `freshness plan propose --format json`"
        )
    _refuse_allowances(document)
    if "breakdown" in document.data:
        plan = document.read_as(Plan)
    else:
        breakdown = document.read_as(Breakdown)
        plan = Plan(goal=Brief(outcome=breakdown.goal_ref, task_family="goal"), breakdown=breakdown)
    _require_sound(plan.breakdown, document.name)
    ids = {child.child_id for child in plan.breakdown.children}
    _refuse(
        document.name, (f"{n!r} has notes, but is no child" for n in plan.notes if n not in ids)
    )
    return plan


def alternatives_in(document: Document) -> tuple[tuple[Trait, ...], dict[str, Breakdown]]:
    """The goal's risks, and each plan for it by its label."""
    first, more = plan_in(document).breakdown, document.read_as(Alternatives)
    plans = {first.alternative: first}
    for each in more.other_breakdowns:
        _require_sound(each, document.name)
        if plans.setdefault(each.alternative, each) is not each:
            raise InputError(f"{document.name}: two plans are {each.alternative!r}; rename one")
    return more.risks, plans


def attempt_in(root: Path, document: Document) -> Attempt:
    if not document.data.keys() & {"plan", "child"}:
        plan_name = document.name if document.is_plan else "PLAN"
        raise InputError(
            f"{document.name}: it holds no outcomes; fill in and give what "
            f"`freshness plan preview {plan_name} --format outcomes` prints"
        )
    written = document.read_as(_OutcomesFile)
    plan = plan_in(load(root, Path(written.plan)))
    if written.breakdown_ref not in ("", breakdowns.ref(plan.breakdown)):
        raise InputError(
            f"{document.name}: {written.plan} has changed since; restore it, or remove "
            "`breakdown_ref` if these outcomes hold for it too"
        )
    outcomes = Outcomes(**{name: getattr(written, name) for name in Outcomes.__struct_fields__})
    attempt = Attempt(
        task_family=plan.goal.task_family, breakdown=plan.breakdown, outcomes=outcomes
    )
    return checked(attempt, document.name)


def checked(attempt: Attempt, name: str) -> Attempt:
    """The attempt, if its breakdown and outcomes are valid. Else it raises."""
    _require_sound(attempt.breakdown, name)
    _refuse(name, attempt.faults())
    return attempt


def _require_sound(breakdown: Breakdown, name: str) -> None:
    checks = breakdowns.breakdown_checks(breakdown)
    _refuse(name, (each.evidence for each in checks if each.result == "fail"))


def _refuse_allowances(document: Document) -> None:
    breakdown = document.data.get("breakdown", document.data)
    children = breakdown.get("children") if isinstance(breakdown, dict) else None
    for number, child in enumerate(children if isinstance(children, list) else ()):
        if isinstance(child, dict) and (own := sorted(child.keys() & _ALLOWANCES)):
            raise InputError(
                f"{document.name}: child {child.get('child_id', number)} has its own `{own[0]}`; "
                "remove it, as all children share the breakdown's one budget"
            )


def _refuse(name: str, faults: Iterable[str]) -> None:
    if found := "; ".join(faults):
        raise InputError(f"{name}: {found}")
