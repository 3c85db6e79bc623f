"""The goal that a score's flags call for. The worst decides."""

from typing import Any

from msgspec import Struct

from policies.plans.goals import Brief, Commands, Goal, Step, holding
from policies.scores.observations import ScoreObservation, format_value
from policies.scores.staleness import ScoreFacts, ScoreVerdict

REFRESH = "benchmark-scores.refresh-scores"
_COMPARE = "benchmark-scores.compare-on-profile"


class ScoreCase(Struct, frozen=True, kw_only=True):
    observation: ScoreObservation
    facts: ScoreFacts
    verdict: ScoreVerdict
    is_on_a_board: bool
    is_missing: bool
    superseded: str = ""  # how it differs from the version before
    board_problem: str = ""
    run: Commands = Commands()

    @property
    def title(self) -> str:
        claim = self.observation.claim
        return f"the {claim.benchmark.name} {claim.benchmark.metric} of {claim.subject.name}"

    @property
    def value(self) -> str:
        return format_value(self.facts.value, self.observation.claim.unit)

    def shows(self, what: str) -> str:
        return f"{self.run('scores show', self.facts.id)} shows {what}."


def score_goal(case: ScoreCase) -> Goal:
    flags, facts = case.verdict.flags, case.facts
    if "contradicted_by_our_run" in flags:
        return _settle(case)
    if "subject_changed" in flags:
        return _follow(case, "subject", facts.subject_version, facts.current_subject_version)
    if "benchmark_changed" in flags:
        return _follow(case, "benchmark", facts.benchmark_version, facts.current_benchmark_version)
    if case.is_missing or case.board_problem:
        return _find(case)
    if "older_than_max_age" in flags:
        return _renew(case, f"It was last seen on {facts.observed_at}, which is too long ago.")
    if case.superseded:
        outcome = f"Correct whatever cites {case.title}: {case.superseded}."
        checks = (case.shows("the number that is cited"), "Nothing still rests on the old version.")
        return _goal(case, "superseded", outcome, *checks, why="A new version superseded it.")
    if "missing_setup" in flags:
        return _complete(case)
    return _renew(case, "Nothing is wrong with it.")


def _goal(case: ScoreCase, family: str, outcome: str, *checks: str, **more: Any) -> Goal:
    claim = case.observation.claim
    facts = (
        f"Score {case.facts.id} is {case.value}, last seen on {case.facts.observed_at}.",
        f"Status: {', '.join((case.verdict.status, *case.verdict.flags))}.",
        f"Hardware: {claim.setup.hardware or 'unknown'}.",
        *([f"Superseded: {case.superseded}."] if case.superseded else []),
        *([f"Unknown: {case.board_problem}."] if case.board_problem else []),
        f"Evidence: {claim.source.ref}, read {claim.source.retrieved_at[:10]}.",
    )
    brief = Brief(outcome=outcome, task_family=f"{family}_score", facts=facts)
    return Goal(ref=f"score:{case.facts.id}", brief=brief, checks=checks, **more)


def _settle(case: ScoreCase) -> Goal:
    name, ours = case.facts.id, format_value(case.facts.our_value, case.observation.claim.unit)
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
        "Record how the claim and our runs now stand to each other.",
        (f"{case.run('scores situate', name)} exits 0.",),
    )
    return _goal(
        case,
        "contradicted",
        f"Find why {case.title} is {ours} here and {case.value} there; mend our setup, or stop "
        "relying on the claim.",
        "The cause is written down, and whatever cites the score gives the number that held.",
        why=f"Our runs give {ours}, and the claim is {case.value}.",
        traits=holding("reported_failure", "reproducible"),
        steps={"reproduce": (reproduce,), "verify": (verify,)},
    )


def _follow(case: ScoreCase, what: str, old: str | None, new: str | None) -> Goal:
    question = f"Find out: has {what} version {new} been scored, or can we score it?"
    subject = case.observation.claim.subject.name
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


def _find(case: ScoreCase) -> Goal:
    board = case.observation.leaderboard
    probe = Step(
        f"Find out: does {board} still give {case.title}, under any name or address?",
        (f"{case.run('scores refresh')} was run.", "The answer is yes, with the row, or no."),
        REFRESH,
    )
    return _goal(
        case,
        "stale",
        f"Get {case.title} read again; if it has moved, mend its [[leaderboard]].",
        f"{case.run('scores flag', '--all')} lists it, and not as missing.",
        f"{case.run('scores refresh')} exits 0.",
        why=f"{board} could not be read." if case.board_problem else f"It has left {board}.",
        traits=holding("key_unknown", "cheap_probe"),
        steps={"probe": (probe,)},
    )


def _renew(case: ScoreCase, why: str) -> Goal:
    way = case.run("scores refresh") if case.is_on_a_board else "`scores import` of a newer result"
    outcome = f"Confirm {case.title} with {way}, at least every {case.verdict.max_age_days} days."
    check = case.shows(f"a sighting after {case.facts.observed_at}")
    return _goal(case, "stale" if case.verdict.flags else "current", outcome, check, why=why)


def _complete(case: ScoreCase) -> Goal:
    way = (
        f"set setup.hardware in its [[leaderboard]], and run {case.run('scores refresh')}"
        if case.is_on_a_board
        else "import it again with --setup hardware=NAME"
    )
    return _goal(
        case,
        "unverified",
        f"Record the hardware behind {case.title}: {way}.",
        case.shows("its hardware"),
        why="Its hardware is unknown, so nothing can be compared with it.",
        traits=holding("key_unknown", "cheap_probe"),
        steps={
            "probe": (
                Step(f"Find out: does {case.observation.claim.source.ref} name the hardware?"),
            )
        },
    )
