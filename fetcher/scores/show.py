"""`scores show`: one score's history."""

from datetime import date

from msgspec import Struct
from msgspec.structs import asdict

from fetcher.ledger import Ledger, Version
from fetcher.output.as_json import document
from fetcher.output.terminal import Layout, Page
from fetcher.run.context import Context
from fetcher.scores.compare import list_trials
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import FlaggedScore, find_score
from fetcher.scores.marks import list_marks, marks_of
from fetcher.scores.state import COMPARISON, MARKS, ScoreVersion, Trial, lineage, revisions
from fetcher.scores.views.as_json import score_fields, supersession
from fetcher.scores.views.score_words import advice, benchmark_title, reasons
from policies.scores.marks import Marks
from policies.scores.observations import format_value


class ScoreHistory(Struct, frozen=True):
    """The lists are newest first."""

    as_of: date
    now: FlaggedScore
    versions: tuple[Version[ScoreVersion], ...]
    marks: tuple[Version[Marks], ...]
    trials: tuple[Version[Trial], ...]


def show_score(context: Context, part: str) -> ScoreHistory:
    now, recorded = find_score(flag(context).scores, part)
    name = now.facts.id
    with Ledger.open(context.root) as ledger:
        versions = lineage(ledger, recorded)
        marks = revisions(ledger, MARKS, name, context.as_of, Marks)
        trials = revisions(ledger, COMPARISON, name, context.as_of, Trial)
        if rerun := recorded.record.rerun:
            of_claim = revisions(ledger, COMPARISON, rerun.of, context.as_of, Trial)
            trials += tuple(each for each in of_claim if each.value.our_score == name)
    return ScoreHistory(context.as_of, now, versions, marks, trials)


def history_text(history: ScoreHistory, layout: Layout) -> str:
    page = Page(layout)
    now, observation = history.now, history.versions[0].value.observation
    claim = observation.claim
    setup = "; ".join(f"{k}: {v}" for k, v in asdict(claim.setup).items() if v is not None)
    missing = ", and missing since" if now.is_missing else ""
    relations = now.recorded.relations if now.recorded else ()
    our_value = now.facts.our_value
    page.heading(f"{claim.subject.name} ({observation.id}) as of {history.as_of}")
    page.fields(
        [
            (
                "Value",
                f"{format_value(claim.value, claim.unit)} ({claim.benchmark.direction} is better)",
            ),
            ("Benchmark", benchmark_title(claim)),
            ("Version", claim.subject.exact_version),
            ("Source" if now.is_result else "Leaderboard", observation.leaderboard),
            ("Reported by", claim.reported_by),
            ("Published", claim.source.published_at),
            ("Setup", setup or "unknown"),
            ("Sample size", claim.sample_size),
            ("Method", claim.method),
            ("Last seen", f"{now.facts.observed_at}{missing}"),
            ("Our runs", None if our_value is None else format_value(our_value, claim.unit)),
            *((each.type.capitalize(), f"{each.target}: {each.note}") for each in relations),
            ("Status", " ".join([f"{now.verdict.status}.", *reasons(now)])),
            ("Notice", now.retirement and now.retirement.source_url),
            ("To do", advice(now)),
        ]
    )
    page.heading("HISTORY")
    for version in history.versions:
        record, then = version.value, version.value.observation.claim
        what = record.why or format_value(then.value, then.unit)
        page.text(f"{version.day}  version {version.number}: {what}", indent=2, hang=12)
        source = then.source
        page.fields(
            [
                ("from", source.ref),
                ("read", source.retrieved_at),
                ("sha256", source.content_sha256),
            ],
            4,
        )
    if history.marks:
        list_marks(page, history.marks, claim.unit)
    if history.trials:
        list_trials(page, history.trials)
    return str(page)


def history_json(history: ScoreHistory) -> str:
    versions = [
        {
            "version": each.number,
            "recorded_at": each.day,
            "relations": supersession(each.value),
            "claim": each.value.observation.claim,
        }
        for each in history.versions
    ]
    return document(
        history.as_of,
        score=score_fields(history.now),
        history=versions,
        marks=marks_of(history.marks),
        comparisons=[{"recorded_at": each.day, **asdict(each.value)} for each in history.trials],
    )
