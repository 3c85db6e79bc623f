"""Where a request may go, and where `[mirrors]` sends it instead."""

import ipaddress
from collections.abc import Iterable, Mapping
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from fetcher.base.errors import FetchFailed
from fetcher.web.messages import Hop, Request

PRIVATE = "refused: a private address that your settings do not name"
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """Whether an IP address is on the internet, also when IPv6 wraps an IPv4 one."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast


def origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return (
        parts.scheme,
        parts.hostname or "",
        parts.port or (443 if parts.scheme == "https" else 80),
    )


class Addresses:
    """Makes hops, and raises `FetchFailed` for one that may not be sent."""

    def __init__(self, named: Iterable[str], mirrors: Mapping[str, str]) -> None:
        """`named` are the addresses that stand in the user's own settings."""
        self._named = {origin(url) for url in named}
        pairs = [(left.rstrip("/"), right.rstrip("/")) for left, right in mirrors.items()]
        self._mirrors = sorted(pairs, key=lambda pair: -len(pair[0]))

    @property
    def trusted(self) -> set[tuple[str, str, int]]:
        """The origins that may be private."""
        return self._named | {origin(target) for _, target in self._mirrors}

    def first(self, request: Request) -> Hop:
        """The hop that a request starts with."""
        return self._hop(request, urldefrag(request.url).url, self._named)

    def redirect(self, hop: Hop, location: str) -> Hop:
        try:
            url = urldefrag(urljoin(hop.target, location)).url
        except ValueError:
            raise FetchFailed(hop.url, "refused: not a valid address") from None
        if hop.target != hop.url:
            url = _swap_prefix(url, [(right, left) for left, right in self._mirrors]) or url
        # A redirect keeps the user's trust only while it stays on the host that earned it.
        scheme, host, port = origin(hop.target)
        same_host = {(scheme, host, port), ("https", host, 443)} if hop.trusted else set()
        return self._hop(hop.request, url, same_host)

    def robots(self, hop: Hop) -> Hop:
        """The robots.txt of the server that will really be asked."""
        url = urljoin(hop.url, "/robots.txt")
        if hop.target != hop.url and not _swap_prefix(url, self._mirrors):
            url = urljoin(hop.target, "/robots.txt")
        target = _swap_prefix(url, self._mirrors) or url
        request = Request(url, "text/plain", asks_anew=hop.request.asks_anew)
        return Hop(url, target, hop.trusted, request)

    def _hop(self, request: Request, url: str, trusted: set[tuple[str, str, int]]) -> Hop:
        mirrored = _swap_prefix(url, self._mirrors)
        try:
            hop = Hop(url, mirrored or url, bool(mirrored) or origin(url) in trusted, request)
        except ValueError:
            raise FetchFailed(url, "refused: not a valid address") from None
        if reason := _reason_to_refuse(hop):
            raise FetchFailed(url, reason)
        return hop


def _swap_prefix(url: str, pairs: Iterable[tuple[str, str]]) -> str | None:
    for old, new in pairs:
        rest = url[len(old) :]
        if url.startswith(old) and rest[:1] in ("", "/", "?"):
            return new + rest
    return None


def _reason_to_refuse(hop: Hop) -> str | None:
    parts = urlsplit(hop.target)
    host = (parts.hostname or "").rstrip(".")
    if parts.scheme not in ("http", "https") or not host or "\\" in parts.netloc:
        return "refused: not an https address"
    if "@" in parts.netloc:
        return "refused: the address holds credentials"
    if hop.target != hop.url and ".." in unquote(parts.path).split("/"):
        return "refused: the address climbs out of its mirror"
    if hop.trusted:
        return None
    if parts.scheme != "https":
        return "refused: a plain http address that your settings do not name"
    try:
        return None if is_public(host) else PRIVATE
    except ValueError:
        # A name is checked when it is resolved (client.py). A proxy resolves names for us, so those
        # that can only be local, or are a number in disguise, stop here.
        last_label = host.rpartition(".")[2]
        local = "." not in host or last_label in ("localhost", "local", "internal")
        return PRIVATE if local or last_label[:1].isdigit() else None
