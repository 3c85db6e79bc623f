"""What a lockfile's dependency graph says about its packages."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from msgspec.structs import replace

from fetcher.manifests.found import OWN, Found, item_of
from policies.items.item import Item, Lock, Manager, Need, Place

Node = TypeVar("Node", bound=Hashable)
# A dependent, or None for the project's root; what it asks for; and the range, if the file says.
Edge = tuple[Node | None, Node, str | None]

_LONGEST_PATH = 50  # past it the path is unknown: paths take space by the square of their length


def reachable(roots: Iterable[Node], edges: Mapping[Node, Iterable[Node]]) -> set[Node]:
    seen = set(roots)
    waiting = list(seen)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - seen
        seen |= new
        waiting += new
    return seen


def development_only(
    production: Iterable[Node], development: Iterable[Node], edges: Mapping[Node, Iterable[Node]]
) -> set[Node]:
    return reachable(development, edges) - reachable(production, edges)


def held_within(pin: Found, wanted: str, declared_at: Place) -> Found:
    """For a pin that people write, and that the project's own range must go on allowing."""
    if not isinstance(pin, Item):
        return pin
    lock = Lock(pin.used_in[0].path, None, (Need(wanted),), (declared_at,), is_typed=True)
    return replace(pin, locks=(*pin.locks, lock))


def linked(
    entries: Iterable[tuple[Node, Found]], edges: Iterable[Edge[Node]], manager: Manager | None
) -> Iterator[Found]:
    """A lockfile's entries, each with its path from a direct pin and with who asks for it.

    Entries may share a node, as do the versions of a name in a file whose edges give only names.
    """
    entries = list(entries)
    own = {node for node, found in entries if not isinstance(found, Item) and found.why == OWN}
    items = {node: item for node, found in entries if node not in own and (item := item_of(found))}
    children: dict[Node, list[Node]] = {}
    dependents: dict[Node, list[tuple[Node | None, str | None]]] = {}
    for parent, child, wanted in edges:
        if child in items and parent != child:
            dependents.setdefault(child, []).append((parent, wanted))
            if parent is not None:
                children.setdefault(parent, []).append(child)
    paths = _paths_through(items, children)
    for node, found in entries:
        if not isinstance(found, Item):
            yield found
            continue
        needs: dict[Need, None] = {}
        is_declared = False
        for parent, wanted in dependents.get(node, ()):
            if parent is None or parent in own:
                needs[Need(wanted, is_of_member=parent is not None)] = None
                is_declared = True
            elif parent in paths:
                needs[Need(wanted, paths[parent][0])] = None
            elif parent in items:  # which nothing is known to ask for
                needs[Need(wanted, items[parent].id)] = None
        if not needs or (found.direct and not is_declared):
            needs[Need(None)] = None
        lock = Lock(found.used_in[0].path, manager, tuple(needs))
        yield replace(found, via=paths.get(node, ())[:-1], locks=(lock,))


def _paths_through(
    items: Mapping[Node, Item], children: Mapping[Node, list[Node]]
) -> dict[Node, tuple[str, ...]]:
    """One breadth-first search. Of two paths of one length, that from production is taken."""
    direct = (node for node, item in items.items() if item.direct)
    waiting = sorted(direct, key=lambda node: items[node].development)
    paths: dict[Node, tuple[str, ...]] = {node: (items[node].id,) for node in waiting}
    for node in waiting:  # which grows
        if len(path := paths[node]) <= _LONGEST_PATH:
            for child in children.get(node, ()):
                if child not in paths:
                    paths[child] = (*path, items[child].id)
                    waiting.append(child)
    return paths
