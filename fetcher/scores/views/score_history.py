"""`scores show` as text."""

from msgspec.structs import asdict

from fetcher.output.terminal import Layout, Page
from fetcher.scores.show_score import ScoreHistory
from fetcher.scores.views.reruns import list_marks, list_trials
from fetcher.scores.views.score_words import advice, benchmark_title, reasons
from policies.scores.observations import spelt


def render(history: ScoreHistory, layout: Layout) -> str:
    page = Page(layout)
    now, observation = history.now, history.versions[0].value.observation
    claim = observation.claim
    setup = "; ".join(f"{k}: {v}" for k, v in asdict(claim.setup).items() if v is not None)
    is_missing = now.recorded and now.recorded.missing
    is_result = now.recorded and now.recorded.is_result
    relations = now.recorded.relations if now.recorded else ()
    our_value = now.facts.our_value
    page.heading(f"{claim.subject.name} ({observation.id}) as of {history.as_of}")
    page.fields(
        [
            ("Value", f"{spelt(claim.value, claim.unit)} ({claim.benchmark.direction} is better)"),
            ("Benchmark", benchmark_title(claim)),
            ("Version", claim.subject.exact_version),
            ("Source" if is_result else "Leaderboard", observation.leaderboard),
            ("Reported by", claim.reported_by),
            ("Published", claim.source.published_at),
            ("Setup", setup or "unknown"),
            ("Sample size", claim.sample_size),
            ("Method", claim.method),
            ("Last seen", f"{now.facts.observed_at}{', and missing since' if is_missing else ''}"),
            ("Our runs", None if our_value is None else spelt(our_value, claim.unit)),
            *((each.type.capitalize(), f"{each.target}: {each.note}") for each in relations),
            ("Status", " ".join([f"{now.verdict.status}.", *reasons(now)])),
            ("To do", advice(now) if now.verdict.flags else None),
        ]
    )
    page.heading("HISTORY")
    for version in history.versions:
        record, then = version.value, version.value.observation.claim
        what = record.why or spelt(then.value, then.unit)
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
