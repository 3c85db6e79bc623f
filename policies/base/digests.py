"""One spelling of a value, so that equal values have equal digests."""

import hashlib
import json

import msgspec


def canonical(value: object) -> bytes:
    """JSON with sorted keys, no spaces, raw UTF-8 and whole floats as integers."""
    plain = _whole_floats_as_integers(msgspec.to_builtins(value))
    return json.dumps(
        plain, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    ).encode()


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def _whole_floats_as_integers(value: object) -> object:
    if isinstance(value, str):  # most are
        return value
    if isinstance(value, dict):
        return {key: _whole_floats_as_integers(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_whole_floats_as_integers(inner) for inner in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
