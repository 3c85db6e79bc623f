"""The goal that a score's flags call for. The worst flag decides."""

from typing import Any, NamedTuple

from fetcher.scores.report import ScoreReport
from fetcher.scores.state import Recorded
from fetcher.scores.views.score_words import retirement_in_words
from policies.plans.goals import Brief, Commands, Goal, Step, holding
from policies.scores.observations import format_value
from policies.scores.records import Claim, ScoreFlag
from policies.scores.retirement import Retirement
from policies.scores.staleness import ScoreFacts, ScoreVerdict

REFRESH = "benchmark-scores.refresh-scores"
_COMPARE = "benchmark-scores.compare-on-profile"


class ScoreCase(NamedTuple):
    """A recorded score, with why its board could not be read, if so."""

    facts: ScoreFacts
    verdict: ScoreVerdict
    recorded: Recorded
    board_problem: str | None
    run: Commands
    flags: tuple[ScoreFlag, ...]  # those that call for an action
    needs_hardware: bool
    retirement: Retirement | None

    @property
    def claim(self) -> Claim:
        return self.recorded.observation.claim

    @property
    def title(self) -> str:
        claim = self.claim
        return f"the {claim.benchmark.name} {claim.benchmark.metric} of {claim.subject.name}"

    @property
    def value(self) -> str:
        return format_value(self.facts.value, self.claim.unit)

    def shows(self, what: str) -> str:
        return f"{self.run('scores show', self.facts.id)} shows {what}."


def score_cases(report: ScoreReport, run: Commands) -> dict[str, ScoreCase]:
    problems = {each.item: each.reason for each in report.unread if each.kind == "unreachable"}
    cases = {}
    for each in report.scores:
        if each.recorded:
            problem = problems.get(each.recorded.observation.leaderboard)
            cases[each.facts.id] = ScoreCase(
                facts=each.facts,
                verdict=each.verdict,
                recorded=each.recorded,
                board_problem=problem,
                run=run,
                flags=each.flags_to_act_on,
                needs_hardware=each.needs_hardware,
                retirement=each.retirement,
            )
    return cases


def score_goal(case: ScoreCase) -> Goal:
    flags, facts, record = case.flags, case.facts, case.recorded.record
    if "contradicted_by_our_run" in flags:
        return _explain_contradiction(case)
    if "subject_changed" in flags:
        return _score_new_version(
            case, "subject", facts.subject_version, facts.current_subject_version
        )
    if "benchmark_changed" in flags:
        return _score_new_version(
            case, "benchmark", facts.benchmark_version, facts.current_benchmark_version
        )
    if case.recorded.missing or case.board_problem:
        return _find_row(case)
    if "older_than_max_age" in flags:
        return _renew(case, f"It was last seen on {facts.observed_at}, which is too long ago.")
    if record.supersedes and record.why:
        outcome = f"Correct whatever cites {case.title}: {record.why}."
        checks = (case.shows("the number that is cited"), "Nothing still rests on the old version.")
        return _goal(case, "superseded", outcome, *checks, why="A new version superseded it.")
    if "missing_setup" in flags:
        return _record_hardware(case)
    if ending := case.retirement:
        outcome = f"Stop choosing by {case.title}: replace {ending.model}."
        check = f"`freshness list` no longer shows {ending.item}."
        return _goal(case, "stale", outcome, check, why=retirement_in_words(ending))
    return _renew(case, "Nothing is wrong with it.")


def _goal(case: ScoreCase, family: str, outcome: str, *checks: str, **more: Any) -> Goal:
    claim, record = case.claim, case.recorded.record
    facts = (
        f"Score {case.facts.id} is {case.value}, last seen on {case.facts.observed_at}.",
        f"Status: {', '.join((case.verdict.status, *case.flags))}.",
        *([f"Hardware: {claim.setup.hardware or 'unknown'}."] if case.needs_hardware else []),
        *([retirement_in_words(case.retirement)] if case.retirement else []),
        *([f"Superseded: {record.why}."] if record.supersedes and record.why else []),
        *([f"Unknown: {case.board_problem}."] if case.board_problem else []),
        f"Evidence: {claim.source.ref}, read {claim.source.retrieved_at[:10]}.",
    )
    brief = Brief(outcome=outcome, task_family=f"{family}_score", facts=facts)
    return Goal(ref=f"score:{case.facts.id}", brief=brief, checks=checks, **more)


def _explain_contradiction(case: ScoreCase) -> Goal:
    name, ours = case.facts.id, format_value(case.facts.our_value, case.claim.unit)
    rerun = case.run("scores compare", name, "--fail-on", "not_reproduced", then=("--", "COMMAND"))
    reproduce = Step(
        f"Run the benchmark again, and see whether it still misses {case.value}.",
        (
            f"{case.run('scores marks', name)} shows pass marks; commit some first if it has none.",
            f"{rerun} exits 1, with your benchmark as COMMAND.",
        ),
        _COMPARE,
    )
    verify = Step(
        "Record how the claim and our runs now relate.",
        (f"{case.run('scores situate', name)} exits 0.",),
    )
    return _goal(
        case,
        "contradicted",
        f"Find why {case.title} is {ours} here and {case.value} there; fix our setup, or stop "
        "relying on the claim.",
        "The cause is written down, and whatever cites the score gives the number that held.",
        why=f"Our runs give {ours}, and the claim is {case.value}.",
        traits=holding("reported_failure", "reproducible"),
        steps={"reproduce": (reproduce,), "verify": (verify,)},
    )


def _score_new_version(case: ScoreCase, what: str, old: str | None, new: str | None) -> Goal:
    question = f"Find out: has {what} version {new} been scored, or can we score it?"
    subject = case.claim.subject.name
    steps = {
        "probe": (Step(question),),
        "baseline": (Step(f"Measure {subject} with {what} version {old}."),),
        "variant": (Step(f"Measure {subject} with {what} version {new}."),),
    }
    return _goal(
        case,
        "stale",
        f"Record {case.title} for {what} version {new}, and cite that in place of {case.value}.",
        f"{case.run('scores flag', '--all')} lists a score for {what} version {new}.",
        why=f"It is for {what} version {old}, and {new} is current.",
        traits=holding("key_unknown", "cheap_probe") | {"measurable_claim": what == "subject"},
        steps=steps,
    )


def _find_row(case: ScoreCase) -> Goal:
    board = case.recorded.observation.leaderboard
    probe = Step(
        f"Find out: does {board} still give {case.title}, under any name or address?",
        (f"{case.run('scores refresh')} was run.", "The answer is yes, with the row, or no."),
        REFRESH,
    )
    return _goal(
        case,
        "stale",
        f"Read {case.title} again; if it has moved, fix its [[leaderboard]].",
        f"{case.run('scores flag', '--all')} lists it, and not as missing.",
        f"{case.run('scores refresh')} exits 0.",
        why=f"{board} could not be read." if case.board_problem else f"It has left {board}.",
    ).with_probe(probe)


def _renew(case: ScoreCase, why: str) -> Goal:
    way = case.run("scores refresh")
    if case.recorded.is_result:
        way = "`scores import` of a newer result"
    outcome = f"Confirm {case.title} with {way}, at least every {case.verdict.max_age_days} days."
    check = case.shows(f"an observation after {case.facts.observed_at}")
    return _goal(case, "stale" if case.flags else "current", outcome, check, why=why)


def _record_hardware(case: ScoreCase) -> Goal:
    keys = "setup.hardware (or required_setup_fields = [], if it needs none)"
    way = f"set {keys} in its [[leaderboard]], and run {case.run('scores refresh')}"
    if case.recorded.is_result:
        way = "import it again with --setup hardware=NAME"
    outcome = f"Record the hardware behind {case.title}: {way}."
    why = "Its hardware is unknown, so nothing can be compared with it."
    probe = Step(f"Find out: does {case.claim.source.ref} name the hardware?")
    return _goal(case, "unverified", outcome, case.shows("its hardware"), why=why).with_probe(probe)
