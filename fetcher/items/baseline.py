"""`--baseline`: an earlier JSON report, whose findings do not fail a run again."""

from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, read_json
from policies.items.fail_rules import Known, Rules


class _Advisory(Struct):
    id: str
    aliases: tuple[str, ...] = ()


class _Item(Struct):
    id: str
    reasons: frozenset[str]
    check: str
    advisories: tuple[_Advisory, ...] = ()
    ends_on: date | None = None
    resolved: str | None = None


class _Report(Struct):
    as_of: date
    items: tuple[_Item, ...]


def with_baseline(rules: Rules, path: Path) -> Rules:
    document = read_json(path)
    if not (isinstance(document, dict) and {"schema", "items"} <= set(document)):
        raise InputError(f"{path}: not a report; write one with `freshness scan --format json`")
    report = convert(document, _Report, str(path))
    known = {
        item.id: Known(
            reasons=item.reasons,
            advisories=frozenset(name for e in item.advisories for name in (e.id, *e.aliases)),
            check=item.check,
            days_left=(item.ends_on - report.as_of).days if item.ends_on else None,
            resolved=item.resolved,
        )
        for item in report.items
    }
    return replace(rules, baseline=known)
