"""The nine shapes of a plan, and the traits of a goal that choose among them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from policies.plans.records import PatternId

# What can be said of a goal. The patterns ask about nothing else.
Trait = Literal[
    "fits_one_worker",
    "one_permission",
    "key_unknown",
    "cheap_probe",
    "independent_parts",
    "parallel_saves_time",
    "approach_unclear",
    "cheap_attempts",
    "external_effects",
    "needs_reviewer",
    "shared_result",
    "settled_by_checks",
    "reported_failure",
    "reproducible",
    "measurable_claim",
    "many_sources",
    "cheap_collection",
    "needs_authority",
    "comparable_options",
]

MEANING: Mapping[Trait, str] = {
    "fits_one_worker": "one worker has the room and the time for all of it",
    "one_permission": "every step runs under the same permissions",
    "key_unknown": "the whole approach depends on one open question",
    "cheap_probe": "answering it costs far less than the work",
    "independent_parts": "its parts can be done and checked separately",
    "parallel_saves_time": "doing them side by side is much quicker",
    "approach_unclear": "nobody knows which approach is best",
    "cheap_attempts": "trying several costs less than choosing wrongly",
    "external_effects": "an attempt would change something outside the project",
    "needs_reviewer": "someone other than the author has to approve it",
    "shared_result": "others will rely on the result",
    "settled_by_checks": "automatic checks leave nothing to judge",
    "reported_failure": "something is known to be broken",
    "reproducible": "the fault can be shown here",
    "measurable_claim": "a change is said to be as good or better, and that can be measured",
    "many_sources": "there are many sources to read, whose news overlaps",
    "cheap_collection": "reading one is mechanical and cheap",
    "needs_authority": "the choice is a person's, by taste, policy or authority",
    "comparable_options": "the options can be laid out side by side",
}


class Stage(NamedTuple):
    """A part of a pattern, which follows the stage before it."""

    name: str
    verb_category: str
    outcome: str  # for a goal that has no words of its own; `{}` is the goal's outcome
    check: str = ""
    runs: Literal["1", "2", "n", "k"] = "1"  # n: one for each part; k: for each option
    has_goal_checks: bool = False  # it also has to pass the goal's own checks
    makes_change: bool = False


class Pattern(NamedTuple):
    id: PatternId
    summary: str
    use_when: tuple[Trait, ...]
    avoid_when: tuple[Trait, ...]
    stages: tuple[Stage, ...]
    stop_rules: tuple[str, ...]
    failure_modes: tuple[str, ...]


_DRAFT, _VERIFY, _BENCH = "verb.solve_draft", "verb.verify_gate", "verb.benchmark_harness"

SINGLE_VERB = Pattern(
    "single-verb",
    "One worker does all of it.",
    ("fits_one_worker", "one_permission"),
    (),
    (Stage("work", _DRAFT, "{}", has_goal_checks=True, makes_change=True),),
    ("It ends when its checks pass, or when the time is up.",),
    ("The input outgrows the worker.", "A late failure costs all the work."),
)
_HUMAN_CHECKPOINT = Pattern(
    "human-checkpoint",
    "Lay out the options, let a person choose, and record the choice.",
    ("needs_authority", "comparable_options"),
    ("settled_by_checks",),
    (
        Stage("prepare", _DRAFT, "Lay out the options for: {}", "Each has a cost and a risk.", "k"),
        Stage(
            "decide",
            "verb.vote_judge",
            "A person with the authority chooses among the options.",
            "The choice names the person, the date and the reason.",
        ),
        Stage(
            "record",
            "verb.situate",
            "Record the choice, and act on it: {}",
            has_goal_checks=True,
            makes_change=True,
        ),
    ),
    ("Only a person chooses; until one does, the plan waits.", "No preference is an answer too."),
    ("There are more options than anyone can weigh.", "They differ in what nobody asked about."),
)
_PROBE_THEN_BUILD = Pattern(
    "probe-then-build",
    "Answer the deciding question cheaply, and do the work only on a yes.",
    ("key_unknown", "cheap_probe"),
    (),
    (
        Stage(
            "probe",
            "verb.probe_source",
            "Find out quickly whether this can be done: {}",
            "The answer is yes or no, with its evidence.",
        ),
        Stage("build", _DRAFT, "If the answer is yes: {}", has_goal_checks=True, makes_change=True),
    ),
    ("On a no, change nothing, and tell the owner.", "Give the probe a tenth of the time at most."),
    ("The probe answers another question.", "The work starts on a probe that only finished."),
)
_REPRODUCE_THEN_REPAIR = Pattern(
    "reproduce-then-repair",
    "Reproduce the fault, fix it, and prove that it is gone and nothing else broke.",
    ("reported_failure", "reproducible"),
    (),
    (
        Stage(
            "reproduce",
            "verb.recover_fault",
            "Write a small case that fails until this is done: {}",
            "The case fails before any change.",
        ),
        Stage("repair", _DRAFT, "{}", "The change weakens no check.", makes_change=True),
        Stage(
            "verify",
            _VERIFY,
            "Show that what failed now passes, as does the rest.",
            has_goal_checks=True,
        ),
    ),
    (
        "Fix nothing until the fault is reproduced.",
        "If it cannot be reproduced, the outcome is unknown.",
    ),
    ("The case catches a symptom and misses the cause.", "The repair loosens some other check."),
)
_BASELINE_THEN_VARIANT = Pattern(
    "baseline-then-variant",
    "Measure the old and the new twice each, under the same conditions.",
    ("measurable_claim",),
    (),
    (
        Stage(
            "baseline",
            _BENCH,
            "Measure things as they are before this: {}",
            "The inputs and the pass marks were written down before the first run.",
            "2",
        ),
        Stage(
            "variant",
            _BENCH,
            "Measure a copy with this change: {}",
            "The inputs and the conditions are those of the baseline.",
            "2",
        ),
        Stage(
            "compare",
            _DRAFT,
            "If the runs meet the pass marks: {}",
            "All four runs are reported beside the pass marks.",
            has_goal_checks=True,
            makes_change=True,
        ),
    ),
    ("The pass marks do not move once a run has begun.", "A mark that is missed is reported so."),
    ("Something else changes between the runs.", "The best run stands in for all."),
)
_MAP_THEN_REDUCE = Pattern(
    "map-then-reduce",
    "Read the sources mechanically, then merge what they say of the same thing.",
    ("many_sources", "cheap_collection"),
    (),
    (
        Stage(
            "map", "verb.fetch_feed", "Collect what is relevant to: {}", "Each has its source.", "n"
        ),
        Stage(
            "reduce",
            "verb.generate_seed",
            "Merge what was collected into one entry for each thing: {}",
            "Each entry names all its sources, and a source that failed is listed.",
            has_goal_checks=True,
        ),
    ),
    ("No run passes its cap on sources or on fetches.", "Merging drops no source's name."),
    ("Things with similar names are taken for one.", "A model is run on every item."),
)
_FAN_OUT_BY_PART = Pattern(
    "fan-out-by-part",
    "Do the parts separately, then join them.",
    ("independent_parts", "parallel_saves_time"),
    (),
    (
        Stage("parts", _DRAFT, "{}", "Its result can be checked alone.", "n", makes_change=True),
        Stage(
            "combine",
            _DRAFT,
            "Join the parts, and redo none: {}",
            "Every part's outcome is listed, failures included.",
            has_goal_checks=True,
        ),
    ),
    ("No part is added once the work has begun.", "A part that fails is reported."),
    ("Two parts do the same work.", "A failed part vanishes in the joining."),
)
_ATTEMPTS_THEN_COMPARE = Pattern(
    "independent-attempts-then-compare",
    "Try two or three approaches separately, and keep the one that passes the checks.",
    ("approach_unclear", "cheap_attempts"),
    ("external_effects",),
    (
        Stage(
            "attempts",
            _DRAFT,
            "In a way of its own: {}",
            "It has its own receipt.",
            "k",
            makes_change=True,
        ),
        Stage(
            "compare",
            _BENCH,
            "Keep the attempt that does best on the checks.",
            "It goes by the checks, and not by length or polish.",
            has_goal_checks=True,
        ),
    ),
    ("There are three attempts at most.", "On a tie, keep both or the cheaper."),
    ("The attempts all take the same approach.", "Style wins over results."),
)
_DRAFT_CHECK_REVIEW = Pattern(
    "draft-check-review",
    "Draft it, run the checks, and have someone else review it.",
    ("needs_reviewer", "shared_result"),
    ("settled_by_checks",),
    (
        Stage(
            "draft", _DRAFT, "{}", "The change is written, and not yet merged.", makes_change=True
        ),
        Stage("check", _VERIFY, "Run the checks on the draft.", has_goal_checks=True),
        Stage("review", _VERIFY, "Review the draft.", "Someone who did not write it approves it."),
    ),
    ("A draft goes back twice at most.", "With no reviewer it waits, and is not approved."),
    ("The review is a formality.", "The author reviews it."),
)

# Among patterns that suit a goal equally, the earlier is chosen.
PATTERNS: dict[str, Pattern] = {
    each.id: each
    for each in (
        SINGLE_VERB,
        _HUMAN_CHECKPOINT,
        _PROBE_THEN_BUILD,
        _REPRODUCE_THEN_REPAIR,
        _BASELINE_THEN_VARIANT,
        _MAP_THEN_REDUCE,
        _FAN_OUT_BY_PART,
        _ATTEMPTS_THEN_COMPARE,
        _DRAFT_CHECK_REVIEW,
    )
}
