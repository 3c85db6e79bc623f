"""`--format receipt`: JSON Lines, one result envelope for each task of the run."""

import json
from collections.abc import Iterable

from policies.receipts.envelope import Task, receipt


def render(tasks: Iterable[Task]) -> str:
    return "".join(json.dumps(receipt(task), separators=(",", ":")) + "\n" for task in tasks)
