"""The values that a workflow's `${{ … }}` takes, over a job's matrix and its `env`."""

import math
import re
from collections.abc import Mapping
from itertools import product
from typing import Any

_EXPRESSION = re.compile(r"\$\{\{([^{}]*)}}")
_LOOKUP = re.compile(r"(?:matrix|env)(?:\.[\w-]+|\['[\w.-]+'])+", re.IGNORECASE)
_STEP = re.compile(r"\['([^']+)']|([\w-]+)")
_LITERAL = re.compile(r"'([^']*)'|([\d.]+)")
# GitHub allows 256 jobs, counted after `exclude`.
_MOST_COMBINATIONS = 1024
_MOST_DEPTH = 4
_LONGEST = 1000

# One job of a matrix; None where the matrix is computed when the workflow runs.
Combination = dict[str, Any] | None
Env = Mapping[str, Any]  # its names are in lower case


def combinations(matrix: Any) -> list[Combination]:
    if not isinstance(matrix, dict):
        return [None if matrix else {}]
    axes = {
        key: values if isinstance(values, list) else [values]
        for key, values in matrix.items()
        if key not in ("include", "exclude")
    }
    includes, excludes = _tables(matrix.get("include")), _tables(matrix.get("exclude"))
    if max(math.prod(map(len, axes.values())), len(includes), len(excludes)) > _MOST_COMBINATIONS:
        return [None]
    crossed = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    jobs = [job for job in crossed if job and not any(_fits(each, job) for each in excludes)]
    added: list[Combination] = [None] if isinstance(matrix.get("include"), str) else []
    for include in includes:
        # It extends each job whose own values it leaves as they are, or else is a new job.
        fixed = {key: value for key, value in include.items() if key in axes}
        fitting = [job for job in jobs if all(job[key] == fixed[key] for key in fixed)]
        for job in fitting:
            job.update({key: value for key, value in include.items() if key not in axes})
        if not fitting:
            added.append(include)
    return [*jobs, *added] or [None]


def evaluate(text: str, job: Combination, env: Env, depth: int = 0) -> str | None:
    """None if it cannot be told. A value that is taken whole keeps the line that it stands on."""
    if "${{" not in text:
        return text
    if depth > _MOST_DEPTH or len(text) > _LONGEST:
        return None
    if whole := _EXPRESSION.fullmatch(text.strip()):
        return _first_set(whole[1], job, env, depth)
    pieces = _EXPRESSION.split(text)
    for position in range(1, len(pieces), 2):
        if (value := _first_set(pieces[position], job, env, depth)) is None:
            return None
        pieces[position] = value
    return None if "${{" in (joined := "".join(pieces)) or len(joined) > _LONGEST else joined


def _first_set(expression: str, job: Combination, env: Env, depth: int) -> str | None:
    for term in map(str.strip, expression.split("||")):
        if literal := _LITERAL.fullmatch(term):
            value: Any = literal[1] or literal[2] or ""
        elif _LOOKUP.fullmatch(term):
            value = _look_up(term, job, env)
        else:
            return None
        if value != "":
            return evaluate(value, job, env, depth + 1) if isinstance(value, str) else None
    return ""


def _look_up(term: str, job: Combination, env: Env) -> Any:
    context, *keys = ("".join(step).lower() for step in _STEP.findall(term))
    # A key that a job lacks is empty, but a step may still set a variable.
    found: Any = job if context == "matrix" else env.get(keys.pop(0))
    for key in keys:
        if not isinstance(found, dict):
            return found if found == "" else None
        found = next((each for name, each in found.items() if name.lower() == key), "")
    return found


def _tables(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _fits(part: Any, whole: Any) -> bool:
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(_fits(value, whole.get(key)) for key, value in part.items())
    return bool(part == whole)
