"""The public Maven repositories, and which of them has an artifact."""

import re

from fetcher.sources.base import Get
from policies.items.item import Item

CENTRAL = "https://repo1.maven.org/maven2"
GOOGLE = "https://dl.google.com/dl/android/maven2"
PLUGIN_PORTAL = "https://plugins.gradle.org/m2"
JITPACK = "https://jitpack.io"
MARKER = ".gradle.plugin"  # ends the artifact by which repositories know a plugin

_AT_GOOGLE = re.compile(
    r"(?:androidx|android\.arch|com\.android|org\.chromium\.net|com\.google\.(?:android\.\w+|gms"
    r"|firebase(?!/firebase-admin)|mlkit|ar|ads|testing\.platform|oboe|ai\.edge))[./]"
)
_OTHER_NAMES = {
    "maven.google.com": GOOGLE,
    "dl.google.com": GOOGLE,
    "plugins.gradle.org": PLUGIN_PORTAL,
}
# Anyone can read these, so no name in them is a secret.
_OPEN = re.compile(
    r"https?://(?P<host>repo\.spring\.io|maven\.google\.com|dl\.google\.com|plugins\.gradle\.org"
    r"|(?:s01\.)?oss\.sonatype\.org|central\.sonatype\.com|repository\.apache\.org"
    r"|repository\.jboss\.org|maven\.repository\.redhat\.com|repo\.eclipse\.org|maven\.java\.net"
    r"|repo\.jenkins-ci\.org|packages\.confluent\.io|(?:repo\.)?clojars\.org|repo\.gradle\.org"
    r"|jcenter\.bintray\.com|maven\.aliyun\.com|androidx\.dev|maven\.mozilla\.org"
    r"|maven\.pkg\.jetbrains\.space(?=/(?:public|kotlin)/)|(?:cache-redirector|www)\.jetbrains\.com"
    r"|(?:mirrors|repo)\.huaweicloud\.com|mirrors\.(?:cloud\.)?tencent\.com"
    r"|redirector\.kotlinlang\.org|repo\.grails\.org|maven\.vaadin\.com|repo\.osgeo\.org"
    r"|maven\.(?:fabricmc|minecraftforge|neoforged)\.net|repo\.papermc\.io|hub\.spigotmc\.org)"
    r"(?P<path>/.*)?"
)


def is_open(url: str) -> bool:
    return bool(_OPEN.fullmatch(url))


def is_jitpack(url: str) -> bool:
    return bool(re.match(r"https?://(?:www\.)?jitpack\.io(?:/|$)", url))


def to_ask(url: str) -> str | None:
    """The address of an open repository that may have releases."""
    match = _OPEN.fullmatch(url)
    path = (match["path"] or "").rstrip("/") if match else ""
    if not match or "snapshot" in path or not re.fullmatch(r"[\w./-]*", path):
        return None
    return _OTHER_NAMES.get(match["host"], f"https://{match['host']}{path}")


def has_advisories(repository: str) -> bool:
    """Whether deps.dev follows it."""
    return repository.startswith((CENTRAL, GOOGLE, PLUGIN_PORTAL, "https://repo.jenkins-ci.org"))


def homes(item: Item, name: str, get: Get) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Where to ask for the item or one of its BOMs: always, and if those lack the release."""
    # Plugins move between the portal and Central, and leave their old releases behind.
    usual = (PLUGIN_PORTAL, CENTRAL) if name.endswith(MARKER) else (CENTRAL,)
    always: tuple[str, ...] = (GOOGLE,) if _AT_GOOGLE.match(name) else usual
    others: tuple[str, ...] = (*usual, *item.repositories)
    if get.stays_on_index:
        return (get.index_url,), ()
    if get.index_url != CENTRAL:  # the user's own, which stands for Central and often for all
        always, others = (get.index_url,), tuple(e for e in (*always, *others) if e != CENTRAL)
    return always, tuple(dict.fromkeys(each for each in others if each not in always))
