"""`preset = "…"`: the address and mapping of a well-known leaderboard."""

import tomllib
from pathlib import Path
from typing import Any

from fetcher.base.validation import suggest

_MERGED_KEY_BY_KEY = ("benchmark", "setup", "columns", "where")


def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))


def with_preset(table: Any) -> Any:
    """A `[[leaderboard]]`'s own keys laid over its preset's. What is malformed passes as it is."""
    if not isinstance(table, dict) or "preset" not in table:
        return table
    name, known = str(table["preset"]), presets()
    if name not in known:
        raise ValueError(f"unknown preset {name!r}; {suggest(name, known)}")
    preset = known[name]
    joined = {
        key: preset.get(key, {}) | table[key]
        for key in _MERGED_KEY_BY_KEY
        if isinstance(table.get(key), dict)
    }
    return {"name": name} | preset | table | joined
