"""The names that `--fail-on` and `fail_on` take."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from fetcher.base.validation import suggest
from policies.items.freshness import ACTIONS, REASONS
from policies.scores.marks import VERDICTS
from policies.scores.records import ScoreFlag
from policies.scores.staleness import STATUSES


class FailOn(NamedTuple):
    known: tuple[str, ...]
    default: tuple[str, ...]

    def parse(self, given: str | Sequence[str] | None) -> frozenset[str]:
        if given is None:
            return frozenset(self.default)
        words = given.split(",") if isinstance(given, str) else given
        names = {word.strip().lower() for word in words} - {""}
        known = [*self.known, "incomplete"]
        if unknown := sorted(names - {*known, "none"}):
            raise ValueError(f"cannot fail on {unknown[0]!r}; {suggest(unknown[0], known)}")
        if not names or ("none" in names and len(names) > 1):
            raise ValueError("name what to fail on, or give 'none' alone")
        return frozenset(names - {"none"})


FRESHNESS = FailOn(
    known=(*ACTIONS, *REASONS),
    default=("tombstone", "replace", "ask_owner", "deprecated_upstream", "incomplete"),
)
SCORES = FailOn(known=(*STATUSES, *get_args(ScoreFlag)), default=("contradicted", "incomplete"))
COMPARE = FailOn(known=VERDICTS, default=("not_reproduced", "incomplete"))
