"""What `propose` is asked about: an item, a score, a goal file, or all that is due."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import read_json
from fetcher.items.scan import scan_items
from fetcher.items.watched_items import watched_items
from fetcher.ledger import Ledger
from fetcher.output.tasks import watch_option
from fetcher.plans import cases, files
from fetcher.run.context import Context, Unknown, only, resolve
from fetcher.scores.flag import ScoreReport, flag
from fetcher.scores.flagged_score import find_score
from fetcher.scores.watched_boards import watched_boards
from policies.plans.due_goal import due_goal
from policies.plans.goals import Commands, Goal
from policies.plans.item_goals import item_goal
from policies.plans.score_goals import ScoreCase, score_goal
from policies.plans.written_goals import WrittenGoal, written_goal


def named_goal(context: Context, part: str) -> Goal:
    """A model's name is often a score's subject too; it means the item."""
    looks_like_a_file = part.lower().endswith((".toml", ".json"))
    if looks_like_a_file and (context.root / part).is_file():
        return _from_file(context, Path(part))
    of_items, of_scores = _sides(context)
    watched = watched_items(of_items)
    names = {name: (unquote(name), item.name) for name, item in watched.items.items()}
    if not _mentions(names, part):
        if looks_like_a_file:
            return _from_file(context, Path(part))
        report = flag(of_scores)
        scores = cases.score_cases(report, _commands(of_scores))
        subjects = {name: (each.observation.claim.subject.name,) for name, each in scores.items()}
        part = part.removeprefix("score:")
        resolve(part, names | subjects, "watched item or recorded score")
        return score_goal(scores[find_score(report.scores, part)[0].facts.id])
    name = only(part, watched.select([part]), "watched item")
    with Ledger.open(context.root) as ledger:
        scanned = scan_items(of_items, watched, [name], ledger, deferred={}).items
        return item_goal(cases.item_cases(scanned, watched, ledger, _commands(of_items))[0])


def all_due(context: Context) -> tuple[Goal, list[Unknown]]:
    """What `check --due` would read, and the scores with a flag. The rest is named as unknown."""
    of_items, of_scores = _sides(context)
    watched, run = watched_items(of_items), _commands(of_items)
    with Ledger.open(context.root) as ledger:
        scan = scan_items(of_items, watched, watched.items, ledger, deferred={})
        due = [each for each in scan.items if each.is_incomplete or each.verdict.reasons]
        loud = [each for each in due if not each.effect.is_quiet]
        items = cases.item_cases(loud, watched, ledger, run)
    report, run_scores = flag(of_scores), _commands(of_scores)
    scores, boards, unread = _due_scores(of_scores, report, run_scores)
    goal = due_goal(items, scores, boards, context.as_of, run, run_scores)
    quiet = [f"Left out: {e.item.id}, {e.effect.muted[0].note}" for e in due if e.effect.is_quiet]
    brief = replace(goal.brief, facts=(*quiet, *goal.brief.facts))
    if not (watched.items or report.scores or report.unread):
        unread.append(Unknown("the watch list", "it is empty; see `freshness list`"))
    return replace(goal, brief=brief), [*scan.unreadable, *unread]


def _due_scores(
    context: Context, report: ScoreReport, run: Commands
) -> tuple[list[ScoreCase], list[str], list[Unknown]]:
    """Scores that need a plan, boards that only need reading, and what neither covers."""
    names = {board.name for board in watched_boards(context).boards}
    boards = {each.item for each in report.unread} & names
    scores = []
    for each in cases.score_cases(report, run).values():
        flags = set(each.verdict.flags)
        if each.is_on_a_board and not each.is_missing and "older_than_max_age" in flags:
            boards.add(each.observation.leaderboard)
            flags.remove("older_than_max_age")
        if flags:
            scores.append(each)
    return scores, sorted(boards), [each for each in report.unread if each.item not in names]


def _sides(context: Context) -> tuple[Context, Context]:
    """A watch file is a list of items or a watch list of scores, and the other side refuses it."""
    without = replace(context, watch_file=None)
    is_of_scores = context.watch_file and isinstance(read_json(context.watch_file), dict)
    return (without, context) if is_of_scores else (context, without)


def _commands(context: Context) -> Commands:
    return Commands(watch_option(context))


def _mentions(names: Mapping[str, tuple[str, ...]], part: str) -> bool:
    wanted = part.lower()
    return any(wanted in n.lower() for name, others in names.items() for n in (name, *others))


def _from_file(context: Context, path: Path) -> Goal:
    document = files.load(context.root, path)
    if document.is_plan:
        raise InputError(f"{path}: this is a plan already; give it to `freshness plan preview`")
    return written_goal(document.read_as(WrittenGoal))
