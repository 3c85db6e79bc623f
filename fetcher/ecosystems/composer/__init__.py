"""PHP: composer.lock and composer.json; Packagist."""

import re

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import WORD, IndexMention, Kind
from fetcher.manifests.unsupported import names_its_folder, unless_locked
from fetcher.settings.indexes import Index
from fetcher.sources.base import Get, Question
from policies.versions import range_syntaxes, schemes

with lazy_imports():
    from fetcher.ecosystems.composer import composer_json, composer_lock, installer, packagist

_NAME = f"{WORD}/{WORD}"
_MIRRORS = ("mirrors.aliyun.com/composer", "mirrors.cloud.tencent.com/composer", "packagist.jp")
_OPEN = ("packages.drupal.org", "wpackagist.org", "asset-packagist.org")
_ENTRY_AND_INDEX = (
    rf'(?s)"name"\s*:\s*"(?P<name>{_NAME})"(?:(?!"name"\s*:\s*"{WORD}/).){{0,20000}}?'
    r'"notification-url"\s*:\s*"(?P<url>[^"]+?)(?:/downloads)?/?"'
)


class _Packagist(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return ("https://repo.packagist.org", "packagist.org", *_MIRRORS)

    def is_open(self, location: str) -> bool:
        return location.partition("/")[0] in _OPEN


async def _has_advisories(get: Get) -> object:
    return await packagist.read_advisories("guzzlehttp/guzzle", get)


ECOSYSTEM = Ecosystem(
    purl_type="composer",
    osv_name="Packagist",
    valid_name=re.compile(_NAME),
    normal_name=str.lower,
    private_prefixes=("",),
    kinds=(
        Kind("composer.lock", lambda: composer_lock.read, role="lockfile"),
        unless_locked(
            "composer.json",
            lambda: composer_json.read,
            "composer.lock",
            r'"[\w.-]+\\?/[\w.-]+"\s*:',
            names_its_folder,
        ),
    ),
    index=_Packagist,
    index_mentions=(IndexMention(r"composer\.lock", _ENTRY_AND_INDEX),),
    scheme=schemes.composer,
    range_syntax=range_syntaxes.composer,
    known_release=KnownRelease("Packagist", "swiftmailer/swiftmailer", "v6.3.0", "is abandoned"),
    more_questions=(Question("Packagist advisories", "guzzle has some", (_has_advisories,)),),
    other_hosts=("https://packagist.org",),
    usual_cost=2,
    read=lambda: packagist.read,
    installer=lambda: installer.ComposerInstaller,
)
