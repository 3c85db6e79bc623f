"""An advisory's severity in four words, from a database's own word or from a CVSS 3 vector."""

import math
from collections.abc import Container

_BANDS = ((9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.1, "low"))
_WORDS = {word: word for _, word in _BANDS} | {"moderate": "medium"}
# The weights of the CVSS 3.1 specification.
_EXPLOITABILITY = {
    "AV": {"N": 0.85, "A": 0.62, "L": 0.55, "P": 0.2},
    "AC": {"L": 0.77, "H": 0.44},
    "UI": {"N": 0.85, "R": 0.62},
}
_PRIVILEGES = {"U": {"N": 0.85, "L": 0.62, "H": 0.27}, "C": {"N": 0.85, "L": 0.68, "H": 0.5}}
_IMPACT = {"H": 0.56, "L": 0.22, "N": 0.0}


def severity(rating: str) -> str | None:
    score = _base_score(rating) if rating.startswith("CVSS:3.") else 0
    return _WORDS.get(rating.lower()) or next((w for low, w in _BANDS if score >= low), None)


def worst(severities: Container[str | None]) -> str | None:
    return next((word for _, word in _BANDS if word in severities), None)


def _base_score(vector: str) -> float:
    metrics = dict(part.partition(":")[::2] for part in vector.split("/"))
    try:
        ease = math.prod(weights[metrics[name]] for name, weights in _EXPLOITABILITY.items())
        ease *= 8.22 * _PRIVILEGES[metrics["S"]][metrics["PR"]]
        harm = 1 - math.prod(1 - _IMPACT[metrics[name]] for name in "CIA")
    except KeyError:
        return 0
    if not harm:
        return 0
    if metrics["S"] == "U":
        score = 6.42 * harm + ease
    else:
        score = 1.08 * (7.52 * (harm - 0.029) - 3.25 * (harm - 0.02) ** 15 + ease)
    return math.ceil(round(min(score, 10) * 10, 4)) / 10
