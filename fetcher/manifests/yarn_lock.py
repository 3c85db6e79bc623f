"""yarn.lock: yarn 1 wrote a format of its own, and later versions write YAML."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from fetcher.manifests import package_json, yarn_berry, yarn_classic
from fetcher.manifests.base import OWN, Found, Project, pin
from fetcher.manifests.graph import development_only, reachable
from fetcher.manifests.installers.npm import npm_proof
from fetcher.manifests.yarn_entry import split_name

_Node = int | str  # an entry, or a name that stands for all of its entries


def read(path: Path, project: Project) -> Iterator[Found]:
    name, text = project.read(path)
    dialect = yarn_berry if re.search(r'(?m)^"?__metadata"?:', text) else yarn_classic
    entries = list(dialect.entries(text, name, path.parent, project))
    by_range: dict[tuple[str, str], int] = {}
    by_name: dict[_Node, set[_Node]] = {}
    for number, entry in enumerate(entries):
        for asked, wanted in map(split_name, entry.descriptors):
            by_range[asked, wanted.removeprefix("npm:")] = number
            by_name.setdefault(asked, set()).add(number)

    def resolved(needs: Iterable[tuple[str, str]]) -> set[_Node]:
        # `resolutions` and catalogues put another range in the key, so only the name is known.
        return {by_range.get((name, wanted.removeprefix("npm:")), name) for name, wanted in needs}

    # A workspace's entry mixes its two kinds of dependency, so package.json has to part them.
    own = {number for number, entry in enumerate(entries) if entry.skip_reason == OWN}
    edges = by_name | {number: resolved(each.needs.items()) for number, each in enumerate(entries)}
    of_workspaces = [edges.pop(number) for number in own]
    needed, for_development = map(resolved, package_json.roots(path.parent, project))
    asked_for = reachable(needed.union(for_development, *of_workspaces), by_name)
    direct = asked_for.intersection(range(len(entries)))
    development = development_only(needed, for_development, edges)
    for number, entry in enumerate(entries):
        yield pin(
            "npm",
            entry.name,
            entry.version,
            entry.place,
            entry.skip_reason,
            direct=not direct or number in direct,
            development=number in development,
            source_url=npm_proof(entry.name, entry.address, project),
        )
