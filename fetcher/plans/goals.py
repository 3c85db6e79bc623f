"""The goal that `propose` is given: an item, a score or a goal file."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from fetcher.base.validation import read_json
from fetcher.items.scan import scan_items
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.output.tasks import watch_option
from fetcher.plans import files
from fetcher.plans.item_cases import item_cases
from fetcher.plans.item_goals import item_goal
from fetcher.plans.score_goals import score_cases, score_goal
from fetcher.run.context import Context, only, resolve
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import find_score
from policies.plans.goals import Commands, Goal


def named_goal(context: Context, part: str) -> Goal:
    """A model's name is often a score's subject too; it means the item."""
    looks_like_a_file = part.lower().endswith((".toml", ".json"))
    if looks_like_a_file and (context.root / part).is_file():
        return files.goal_in(files.load(context.root, Path(part)))
    of_items, of_scores = item_and_score_contexts(context)
    watched = watched_items(of_items)
    names = watched.names
    if not _mentions(names, part):
        if looks_like_a_file:
            return files.goal_in(files.load(context.root, Path(part)))
        report = flag(of_scores)
        scores = score_cases(report, commands_for(of_scores))
        subjects = {name: (each.claim.subject.name,) for name, each in scores.items()}
        part = part.removeprefix("score:")
        resolve(part, names | subjects, "watched item or recorded score")
        return score_goal(scores[find_score(report.scores, part)[0].facts.id])
    name = only(part, watched.select([part]), "watched item")
    with Ledger.open(context.root) as ledger:
        scanned = scan_items(of_items, watched, [name], ledger, deferred={}).items
        return item_goal(
            next(item_cases(of_items, scanned, watched, ledger, commands_for(of_items)))
        )


def item_and_score_contexts(context: Context) -> tuple[Context, Context]:
    """A watch file lists items or scores, and only the reader of its own kind accepts it."""
    without = replace(context, watch_file=None)
    is_of_scores = context.watch_file and isinstance(read_json(context.watch_file), dict)
    return (without, context) if is_of_scores else (context, without)


def commands_for(context: Context) -> Commands:
    return Commands(watch_option(context))


def _mentions(names: Mapping[str, tuple[str, ...]], part: str) -> bool:
    wanted = part.lower()
    return any(wanted in n.lower() for name, others in names.items() for n in (name, *others))
