"""A bundle for the simulator, read from its file."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from fetcher.base.errors import InputError
from fetcher.base.validation import convert, parse_json, read_text, require_text
from policies.simulator.bundle import Bundle
from policies.simulator.grid import REGIMES, Grid, Regime
from policies.simulator.state import Observation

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
    _refuse_misspelt_keys(data, name)
    regime = regime or bundle.regime
    grid = convert(REGIMES[regime] | bundle.grid, Grid, f"{name}: grid")
    return Loaded(name, bundle, regime, grid)


def _refuse_misspelt_keys(data: Any, name: str) -> None:
    """Other keys of an observation are noise, but to drop `capability_taint` would hide a taint."""
    first, last = data["initial_observation"], data.get("clean_post_observation") or {}
    for observation in (first, last, *data.get("anomaly_observations", ())):
        noise = observation.keys() - set(Observation.__struct_fields__)
        for key in (each for each in Observation.__struct_fields__ if each not in observation):
            if near := get_close_matches(key, noise, n=1, cutoff=0.85):
                raise InputError(f"{name}: an observation has {near[0]!r}; did you mean {key!r}?")


def _without_labels(fields: dict[str, Any]) -> dict[str, Any]:
    """A label is text. A quota or a record may have a label's name, and is never text."""
    return {k: v for k, v in fields.items() if not (isinstance(v, str) and _LABEL.fullmatch(k))}
