"""`scores show` as text."""

from msgspec.structs import asdict

from fetcher.reports.page import Layout, Page
from fetcher.reports.scores_table import advice, benchmark_title, reasons
from fetcher.verbs.show_score import ScoreHistory
from policies.sightings import spelt


def render(history: ScoreHistory, layout: Layout) -> str:
    page = Page(layout)
    now, sighting = history.now, history.versions[0].value.sighting
    claim = sighting.claim
    setup = "; ".join(f"{k}: {v}" for k, v in asdict(claim.setup).items() if v is not None)
    is_missing = now.recorded and now.recorded.missing
    page.heading(f"{claim.subject.name} ({sighting.id}) as of {history.as_of}")
    page.fields(
        [
            ("Value", f"{spelt(claim.value, claim.unit)} ({claim.benchmark.direction} is better)"),
            ("Benchmark", benchmark_title(claim)),
            ("Version", claim.subject.exact_version),
            ("Leaderboard", sighting.leaderboard),
            ("Reported by", claim.reported_by),
            ("Published", claim.source.published_at),
            ("Setup", setup or "unknown"),
            ("Sample size", claim.sample_size),
            ("Method", claim.method),
            ("Last seen", f"{now.facts.observed_at}{', and missing since' if is_missing else ''}"),
            ("Status", " ".join([f"{now.verdict.status}.", *reasons(now)])),
            ("To do", advice(now) if now.verdict.flags else None),
        ]
    )
    page.heading("HISTORY")
    for version in history.versions:
        record, then = version.value, version.value.sighting.claim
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
    return str(page)
