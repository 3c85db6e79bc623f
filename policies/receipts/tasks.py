"""Splitting a run of any size into tasks that keep within its command's limits."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from policies.receipts.envelope import MOST_UNKNOWNS, Acceptance, Task, TaskUnknown

T = TypeVar("T")


class Part(Struct, Generic[T], frozen=True):
    """One thing in a run, and what is not known of it."""

    subject: T | None
    takes: Sequence[tuple[str, str]] = ()  # (limit, name); parts that give one name share its room
    unknowns: Sequence[TaskUnknown] = ()


def split(
    parts: Iterable[Part[T]],
    limits: Mapping[str, int],
    task_of: Callable[[list[T]], Task],
    unknowns: Iterable[TaskUnknown] = (),
) -> list[Task]:
    """At least one task, in the order of the parts. `unknowns` are those of the run as a whole."""
    batches = _batches([*parts, Part(None, unknowns=list(unknowns))], limits)
    return of_one_run(
        [
            replace(
                task_of([part.subject for part in batch if part.subject is not None]),
                unknowns=tuple(unknown for part in batch for unknown in part.unknowns),
            )
            for batch in batches
        ]
    )


def of_one_run(tasks: list[Task]) -> list[Task]:
    """Whoever reads one line alone must not take a run with unknowns for unchanged."""
    if not (first := next((unknown for task in tasks for unknown in task.unknowns), None)):
        return tasks
    elsewhere = TaskUnknown(
        "this run", f"another of its tasks has unknowns, first of them {first.item}"
    )
    return [
        replace(task, unknowns=(elsewhere,)) if task.outcome == "no_change" else task
        for task in tasks
    ]


def with_check(tasks: Iterable[Task], check: Acceptance) -> list[Task]:
    """For a check of the whole run, which can only be made once it is split."""
    return [replace(task, checks=(*task.checks, check)) for task in tasks]


def tally(names: Iterable[str]) -> str:
    counts = sorted(Counter(names).items())
    return ", ".join(f"{number} {name}" for name, number in counts) or "none"


def _batches(parts: Iterable[Part[T]], limits: Mapping[str, int]) -> Iterator[list[Part[T]]]:
    batch: list[Part[T]] = []
    taken: set[tuple[str, str]] = set()
    unknowns = 0
    for part in (piece for whole in parts for piece in _pieces(whole)):
        taken.update(part.takes)
        unknowns += len(part.unknowns)
        used = Counter(limit for limit, _ in taken)
        if batch and (unknowns > MOST_UNKNOWNS or any(n > limits[k] for k, n in used.items())):
            yield batch
            batch, taken, unknowns = [], set(part.takes), len(part.unknowns)
        batch.append(part)
    yield batch


def _pieces(part: Part[T]) -> Iterator[Part[T]]:
    """A subject keeps as many of its unknowns as one task holds. The rest go wherever they fit."""
    kept = 0 if part.subject is None else MOST_UNKNOWNS
    if part.subject is not None:
        yield replace(part, unknowns=part.unknowns[:kept])
    yield from (Part(None, part.takes, (unknown,)) for unknown in part.unknowns[kept:])
