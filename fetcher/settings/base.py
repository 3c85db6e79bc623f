"""What every table of `freshness.toml` shares."""

from urllib.parse import urlsplit

from msgspec import Struct

_LONGEST_URL = 400  # what the records of the spec can hold


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


def check_url(key: str, url: str | None) -> None:
    if url is None:
        return
    try:
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or not url.isprintable() or len(url) > _LONGEST_URL:
        raise ValueError(f"{key} must be an https:// address of at most {_LONGEST_URL} characters")
    if "@" in parts.netloc:
        raise ValueError(f"{key} holds credentials, which are never sent; take them out")
