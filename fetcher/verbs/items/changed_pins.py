"""The pins that differ from a git revision."""

from msgspec.structs import replace

from fetcher.errors import InputError
from fetcher.manifests.revision import files_at
from fetcher.settings import load_settings
from fetcher.verbs.common import Context
from fetcher.verbs.items.watched_items import Watched, watched_items


def changed_since(context: Context, watched: Watched, revision: str) -> set[str]:
    with files_at(context.root, revision, {each.path for each in watched.manifests}) as root:
        watch_file, own_root = context.watch_file, context.root.resolve()
        if watch_file and watch_file.resolve().is_relative_to(own_root):
            watch_file = root / watch_file.resolve().relative_to(own_root)
        try:
            then = replace(
                context,
                root=root,
                settings=load_settings(root),
                watch_file=watch_file if watch_file and watch_file.exists() else None,
                only_direct=False,
            )
            before = set(watched_items(then).items)
        except InputError:
            before = set()  # what cannot be read vouches for no pin
    return set(watched.items) - before
