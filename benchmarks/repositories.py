"""Measures what `freshness list` finds: python benchmarks/repositories.py LABELS FOLDER [--misses]

LABELS is a JSON list of repositories, each with `repo` (owner/name) and the lists `must_find`,
`must_not_watch` and `only_development`. A label has a `file`, and `has`: strings that an item's
decoded, lower-case id holds. FOLDER holds a checkout of each repository, under its name.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from click.testing import CliRunner

from fetcher.cli.freshness import main as freshness

Json = dict[str, Any]


def watched(checkout: Path) -> list[Json]:
    result = CliRunner().invoke(
        freshness, ["-C", str(checkout), "list", "--format", "json"], catch_exceptions=False
    )
    items: list[Json] = json.loads(result.stdout)["items"]
    return items


def matching(label: Json, items: list[Json]) -> list[Json]:
    return [
        item
        for item in items
        if all(part in unquote(item["id"]).lower() for part in label["has"])
        and label.get("file") in (None, *(place["path"] for place in item["used_in"]))
    ]


def misses(repository: Json, items: list[Json]) -> dict[str, list[Json]]:
    """The labels of each list that the items do not meet."""
    is_met = {
        "must_find": bool,
        "must_not_watch": lambda found: not found,
        "only_development": lambda found: all(item["development"] for item in found),
    }
    return {
        name: [label for label in repository.get(name, ()) if not meets(matching(label, items))]
        for name, meets in is_met.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each label that is not met")
    arguments = parser.parse_args()
    labelled: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    for repository in json.loads(arguments.labels.read_text(encoding="utf-8")):
        started = time.process_time()
        items = watched(arguments.folder / repository["repo"].partition("/")[2])
        print(f"{repository['repo']}: {len(items)} items, {time.process_time() - started:.1f} s")
        for name, labels in misses(repository, items).items():
            labelled[name] += len(repository.get(name, ()))
            missed[name] += len(labels)
            for label in labels if arguments.misses else ():
                print(f"  {name}: {label.get('file')} {label['has']}")
    for name, total in labelled.items():
        print(f"{name}: {total - missed[name]} of {total} met")


if __name__ == "__main__":
    main()
