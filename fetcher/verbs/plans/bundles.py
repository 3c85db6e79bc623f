"""A bundle for the simulator, read from its file."""

import re
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from fetcher.errors import InputError
from fetcher.validation import convert, parse_json, read_text, require_text
from policies.simulator.bundle import Bundle
from policies.simulator.grid import REGIMES, Grid, Regime

T = TypeVar("T")

# Only these may be ignored: a misspelt `quota_deltas` would make a plan look free.
_LABEL = re.compile(
    r"(?!(actor|sequence|recommended_sequence)_id$)"
    r"(\w+_id|\w+_at|id|name|title|description|comment|notes?|timestamp|[$_].*)"
)


class Loaded(NamedTuple):
    name: str
    bundle: Bundle
    regime: Regime
    grid: Grid

    def required(self, key: str, value: T | None) -> T:
        if not value:
            raise InputError(f"{self.name}: {key} is missing or empty; this command needs it")
        return value

    def with_regime(self, verdict: str) -> str:
        return f"{verdict} ({self.regime} regime)"


def load(root: Path, path: Path, regime: Regime | None) -> Loaded:
    name = str(path)
    data = parse_json(read_text(root / path, name), name, object_hook=_without_labels)
    require_text(data, name)
    bundle = convert(data, Bundle, name)
    regime = regime or bundle.regime
    grid = convert(REGIMES[regime] | bundle.grid, Grid, f"{name}: grid")
    return Loaded(name, bundle, regime, grid)


def _without_labels(fields: dict[str, Any]) -> dict[str, Any]:
    """A label is text. A quota or a record may have a label's name, and is never text."""
    return {k: v for k, v in fields.items() if not (isinstance(v, str) and _LABEL.fullmatch(k))}
