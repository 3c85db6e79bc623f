"""`scores withdraw`: take back a mistaken rerun, so that it no longer counts against its claim."""

from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import require_text
from fetcher.ledger import Ledger
from fetcher.run.context import Context, guard_date
from fetcher.scores.flag import flag
from fetcher.scores.flagged_score import find_score
from fetcher.scores.show import ScoreHistory, show_score
from fetcher.scores.state import RESULT, ScoreVersion, record_result
from fetcher.web.options import Progress
from policies.base.digests import digest


def withdraw(context: Context, part: str, reason: str, progress: Progress) -> ScoreHistory:
    """A version with no number supersedes it, so its number and its comparison stay on record."""
    require_text([reason], "the command line")
    if not reason.strip():
        raise InputError("--reason: say what was wrong with the run")
    name = find_score(flag(context).scores, part)[0].facts.id
    with Ledger.open(context.root) as ledger:
        guard_date(context, ledger, RESULT, progress)
        with ledger.transaction():
            last = ledger.last_check(RESULT, name, context.as_of, ScoreVersion)
            if not (last and (rerun := last.version.value.rerun)):
                raise InputError(
                    f"{name} is no rerun; `scores show {name}` lists those of a claim, each as "
                    '"Our score"'
                )
            if rerun.values:
                old = last.version.value.observation
                claim = replace(old.claim, value=None, sample_size=None)
                record = ScoreVersion(
                    observation=replace(old, claim=claim, fingerprint=digest(claim)),
                    supersedes=last.version.number,
                    why=f"withdrawn: {reason.strip()}",
                    rerun=replace(rerun, values=()),
                )
                record_result(ledger, record, context.as_of, context.as_of, last)
    return show_score(context, name)
