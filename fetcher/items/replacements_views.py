"""`freshness replacements` in each format."""

from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import asdict

from fetcher.items import comparison_words as words
from fetcher.items.candidate_cards import Card, PassedOver, Trial
from fetcher.items.receipts import unknowns_of
from fetcher.items.replacements import KIND, Proposals
from fetcher.items.scan import scan
from fetcher.ledger import Ledger
from fetcher.output.as_json import document
from fetcher.output.escaping import markdown, markdown_table
from fetcher.output.tasks import command, task_unknowns
from fetcher.output.terminal import Layout, Page, View, count, places, spent
from fetcher.run.context import Context
from policies.items.acceptance import trials_proposed
from policies.receipts.envelope import Artifact, FollowUp, Task, artifact, judgment, match_templates
from policies.receipts.tasks import Part, split

_LIMITS = {"candidates": 10}


class _Entry(NamedTuple):
    """One item's card, in words."""

    title: str
    fields: list[tuple[str, str]]
    tables: list[words.Table]
    notes: list[str]
    proposal: str
    has_trial: bool


def view_for(output_format: str, _: Context) -> View[Proposals]:
    return as_html if output_format == "html" else as_markdown


def as_table(proposals: Proposals, layout: Layout) -> str:
    page = Page(layout)
    page.heading(_headline(proposals))
    for entry in _entries(proposals):
        page.heading(entry.title, "cyan")
        page.fields(entry.fields)
        for table in entry.tables:
            page.gap()
            page.text(table.title, indent=2, hang=2)
            _print_rows(page, table)
            for source in table.sources:
                page.line(source, indent=4)
        if entry.tables:
            page.gap()
        for note in entry.notes:
            page.text(note, indent=2, hang=2)
        page.text(f"-> {entry.proposal}", indent=2, hang=3)
    unknowns = [f"{unquote(each.item)}: {each.reason}" for each in proposals.unknowns]
    page.section(f"COULD NOT TELL ({len(unknowns):,})", unknowns, "magenta")
    page.gap()
    for note in _notes(proposals):
        page.text(note, hang=2)
    return str(page).rstrip("\n") + "\n"


def _print_rows(page: Page, table: words.Table) -> None:
    """The last cell wraps under itself, as a setting may be long."""
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    if sum(widths) > page.layout.width // 2:
        page.columns(rows, indent=4)
    else:
        page.fields([("  ".join(map(str.ljust, r, widths)), r[-1] or "-") for r in rows], indent=4)


def as_markdown(proposals: Proposals, layout: Layout) -> str:
    lines = [f"## {markdown(_headline(proposals))}\n"]
    for entry in _entries(proposals):
        lines += [f"### {markdown(entry.title)}\n", f"{markdown(entry.proposal)}\n"]
        for table in entry.tables:
            lines.append(f"**{markdown(table.title)}**")
            lines += markdown_table(table.header, table.rows, show_all=True)
            lines += (f"Source: {markdown(source)}\n" for source in table.sources)
        lines += (f"- {name}: {markdown(value)}" for name, value in entry.fields)
        lines += [*(f"- {markdown(note)}" for note in entry.notes), ""]
    if unknowns := [(unquote(each.item), each.reason) for each in proposals.unknowns]:
        lines.append(f"### Could not tell ({len(unknowns):,})")
        lines += markdown_table(("Item", "Why"), unknowns, show_all=True)
    lines += map(markdown, _notes(proposals))
    return "\n".join(lines).rstrip("\n") + "\n"


def as_html(proposals: Proposals, layout: Layout) -> str:
    from fetcher.output.html_page import Tag, html_page  # Jinja is slow to load

    tags = {True: Tag("trial", "Worth a trial", "cyan"), False: Tag("decide", "Decide", "yellow")}
    rows = [(entry, [tags[entry.has_trial]]) for entry in _entries(proposals)]
    return html_page(
        files("fetcher.items.views") / "replacements.html",
        tags.values(),
        [own for _, own in rows],
        as_of=proposals.as_of,
        since=None,
        headline=_headline(proposals),
        unread=proposals.unknowns,
        notes=list(_notes(proposals)),
        rows=rows,
    )


def _headline(proposals: Proposals) -> str:
    candidates = count(len(proposals.cards), "candidate")
    return f"Replacements as of {proposals.as_of}: {candidates}{spent(proposals.fetches)}"


def _notes(proposals: Proposals) -> Iterator[str]:
    if proposals.unnamed:
        yield f"Deprecated, with no replacement named: {', '.join(map(unquote, proposals.unnamed))}"
    elif not (proposals.cards or proposals.unknowns):
        yield "No recorded notice names a replacement."


def _entries(proposals: Proposals) -> Iterator[_Entry]:
    cards = {card.replaces: card for card in proposals.cards}
    for replaces in {**cards, **proposals.comparisons}:
        card, comparison = cards.get(replaces), proposals.comparisons.get(replaces)
        has_trial = bool(card and card.trial)
        proposal = _proposal(card) if card else "The vendor names no successor."
        others = [each.name for each in comparison.in_role("alternative")] if comparison else []
        if others:
            proposal += f" {'If it fails, try' if has_trial else 'Try'} {', then '.join(others)}."
        yield _Entry(
            title=unquote(replaces) + (f" -> {card.name}" if card else ""),
            fields=[(name, value) for name, value in _fields(card) if value] if card else [],
            tables=list(words.tables(comparison)) if comparison else [],
            notes=list(words.notes(comparison)) if comparison else [],
            proposal=proposal,
            has_trial=has_trial or bool(others),
        )


def _fields(card: Card) -> list[tuple[str, str | None]]:
    verified = "read at that revision" if card.license_verified else "not verified"
    return [
        *(("Passed over", _why_passed_over(each)) for each in card.passed_over),
        ("Goes with", card.needs),
        ("URL", card.url),
        ("Revision", card.revision),
        ("Licence", f"{card.license or 'unknown'} ({verified})"),
        *(("Limit", limit) for limit in card.known_limits),
        *((c.result.capitalize(), f"{c.constraint}: {c.detail}") for c in card.hard_constraints),
        *(("Source", f"{each.url} ({each.retrieved_at[:10]})") for each in card.sources),
    ]


def _why_passed_over(step: PassedOver) -> str:
    why = f"ends on {step.ends_on}" if step.ends_on else "is deprecated too"
    return f"{step.name}, which {why}"


def _proposal(card: Card) -> str:
    if not (trial := card.trial):
        return f"No trial: {card.no_trial_because}."
    first = f"Settle {', '.join(trial.settle_first)}; then trial" if trial.settle_first else "Trial"
    deadline = f" The old one's end: {trial.finish_by}." if trial.finish_by else ""
    return f"{first} {card.name} on the same inputs, at {places(trial.used_in)}.{deadline}"


def as_json(result: Proposals) -> str:
    compared = result.comparisons
    return document(
        result.as_of,
        fetches=result.fetches,
        candidates=[asdict(e) | {"comparison": compared.get(e.replaces)} for e in result.cards],
        without_replacement=result.unnamed,
        comparisons_without_replacement=[compared[e] for e in result.unnamed if e in compared],
        unknowns=result.unknowns,
    )


def as_receipt(context: Context, result: Proposals) -> list[Task]:
    with Ledger.open(context.root) as ledger:
        last = {
            e.replaces: ledger.last_check(KIND, e.replaces, result.as_of, Card)
            for e in result.cards
        }
    versions = {name: check.version.number for name, check in last.items() if check}
    # A notice may stand wherever the recorded checks are not whole.
    told = {each.item for each in result.unknowns}
    unknowns = task_unknowns(result.unknowns)
    for each in scan(context).items:
        if each.is_incomplete and each.item.id not in told:
            unknowns += unknowns_of(context, each)
    unnamed = f" Deprecated with none named: {', '.join(result.unnamed)}." * bool(result.unnamed)

    def task_of(cards: list[Card]) -> Task:
        artifacts = [
            artifact("candidates", KIND, e.replaces, e, versions[e.replaces]) for e in cards
        ]
        trials = [
            _run_trial(context, card.trial, printed)
            for card, printed in zip(cards, artifacts, strict=True)
            if card.trial
        ]
        return Task(
            ready_outcome="replacements_proposed",
            summary=f"Candidates: {len(cards)}. Worth a trial: {len(trials)}.{unnamed}",
            artifacts=tuple(artifacts),
            checks=(
                match_templates("cards-match-template", artifacts, candidates=Card),
                trials_proposed(artifacts, trials),
                judgment("fit"),
            ),
            follow_ups=tuple(trials),
            no_change_reason="" if result.cards else "No recorded notice names a replacement.",
        )

    parts = (Part(card, [("candidates", card.replaces)]) for card in result.cards)
    return split(parts, _LIMITS, task_of, unknowns)


def _run_trial(context: Context, trial: Trial, card: Artifact) -> FollowUp:
    deadline = f" by {trial.finish_by}" if trial.finish_by else ""
    unsettled = f" Settle first: {', '.join(trial.settle_first)}." if trial.settle_first else ""
    return FollowUp(
        kind="verb.benchmark_harness",
        template_id=trial.verb,
        title=f"Try {trial.candidate} in place of {trial.baseline}",
        outcome=f"Run `{command(context, 'freshness', 'plan', 'propose', trial.baseline)}` for "
        f"the steps, and compare the two on the same work{deadline}.",
        why=f"Upstream names it, and it fails no constraint of the profile.{unsettled}",
        input_refs=(card.ref,),
        priority=1 if trial.finish_by else 2,
    )
