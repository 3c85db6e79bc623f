"""The version of the code that turns bodies into facts."""

import hashlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[2]
# The readers, and what they import. A test holds this to the imports.
_CODE = {
    "fetcher": "base documents ecosystems notices sources",
    "fetcher/manifests": "base found syntax walk",
    "fetcher/models": "catalogues providers witnesses",
    "fetcher/scores": "leaderboards",
    "fetcher/settings": "base leaderboard",
    "fetcher/web": "addresses messages",
    "policies": "base licences versions",
    "policies/items": (
        "candidates comparison coverage facts git_refs id_patterns item kubernetes messages "
        "model_names providers records remedies severity witness_entries witnesses"
    ),
    "policies/scores": "comparability observations records",
}


def reader_files() -> list[Path]:
    """Each name in `_CODE` is a folder, or a module and its data."""
    named = (_ROOT / folder / name for folder, names in _CODE.items() for name in names.split())
    files = (f for each in named for f in (*each.rglob("*"), *each.parent.glob(f"{each.name}.*")))
    return sorted(file for file in files if file.suffix in (".py", ".toml"))


@cache
def reader_version() -> str:
    """A digest of that code, because a number would one day not be raised with a fix."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in reader_files())).hexdigest()
