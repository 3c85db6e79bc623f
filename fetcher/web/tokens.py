"""A container registry's anonymous pull token, which never leaves this module but in a request."""

import asyncio
import re
from collections import defaultdict
from copy import copy
from urllib.parse import urlencode, urlsplit
from urllib.request import parse_http_list

import msgspec
from msgspec.structs import replace

from fetcher.base.errors import FetchFailed, RateLimited
from fetcher.web.addresses import Addresses
from fetcher.web.budget import Allowance
from fetcher.web.hosts import is_rate_limit
from fetcher.web.messages import Hop, Response
from fetcher.web.session import Sender

_IN_A_REPOSITORY = re.compile(r"(?P<repository>.*?/v2/(?P<name>.+))/(?:tags|manifests)/[^/]+")
_TOKEN = re.compile(r"[!-~]{1,16384}")


class _Grant(msgspec.Struct):
    token: str | None = None
    access_token: str | None = None


class WithTokens:
    """Answers a registry's challenge, and gives back only the answer that follows.

    So a cassette holds one answer for the address, and its replay needs no token.
    """

    def __init__(self, sender: Sender, addresses: Addresses) -> None:
        self._sender = sender
        self._addresses = addresses
        self._tokens: dict[str, str] = {}  # by the repository's address
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def under(self, addresses: Addresses) -> "WithTokens":
        """With the same tokens, for a project that has other mirrors."""
        other = copy(self)
        other._addresses = addresses
        return other

    async def send(self, hop: Hop, allowance: Allowance) -> Response:
        asked = hop.request.may_need_token and _IN_A_REPOSITORY.fullmatch(hop.target.split("?")[0])
        if not asked:
            return await self._sender.send(hop, allowance)
        # A token follows no redirect: where one leads has to make its own challenge.
        tokens = self._tokens if hop.url == hop.request.url else {}
        repository = asked["repository"]
        async with self._locks[repository]:
            held = replace(hop, token=tokens.get(repository, ""))
            response = await self._sender.send(held, allowance)
            realm = _realm(response, asked["name"])  # also once a token has expired
            if not (realm and (token := await self._token(hop, realm, allowance))):
                return response
            tokens[repository] = token
            return await self._sender.send(replace(hop, token=token), allowance)

    def forget(self, hop: Hop) -> None:
        self._sender.forget(hop)

    async def close(self) -> None:
        await self._sender.close()

    async def _token(self, hop: Hop, realm: str, allowance: Allowance) -> str | None:
        """None if there is none without a login."""
        asking = replace(hop, request=replace(hop.request, accept="application/json"))
        try:
            # The registry chose the address, so it is trusted no more than a redirect.
            at_realm = self._addresses.redirect(asking, realm)
            response = await self._sender.send(at_realm, allowance)
            if is_rate_limit(response):
                raise RateLimited(urlsplit(at_realm.target).netloc.lower(), response.status)
            return None if response.status in (401, 403) else _granted(response)
        except FetchFailed as failure:
            reason = f"the registry's token service gave no token: {failure.reason}"
            raise FetchFailed(hop.url, reason) from None


def _realm(response: Response, name: str) -> str | None:
    """Where a Bearer challenge says to ask for a token."""
    challenge = re.search(r"(?i)\bbearer\s+(.*)", response.headers.get("www-authenticate", ""))
    if response.status != 401 or not challenge:
        return None
    pairs = (each.partition("=") for each in reversed(parse_http_list(challenge[1])))
    given = {key.strip().lower(): value.strip(' "') for key, _, value in pairs}
    if not (realm := given.get("realm")):
        return None
    query = {"service": given["service"]} if given.get("service") else {}
    query["scope"] = given.get("scope") or f"repository:{name}:pull"
    return f"{realm}{'&' if '?' in realm else '?'}{urlencode(query, safe=':/')}"


def _granted(response: Response) -> str:
    if response.status != 200:
        raise FetchFailed(response.url, f"HTTP {response.status}")
    try:
        grant = msgspec.json.decode(response.body, type=_Grant)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        grant = _Grant()
    if not _TOKEN.fullmatch(token := grant.token or grant.access_token or ""):
        raise FetchFailed(response.url, "the answer holds none")
    return token
