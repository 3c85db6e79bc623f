"""PHP: composer.lock; Packagist."""

import re

from fetcher.ecosystems.base import Ecosystem, KnownRelease, ReadPackage
from fetcher.manifests.base import WORD, IndexMention, Installer, Kind, Reader
from fetcher.manifests.unsupported import names_its_folder, needs_lockfile
from fetcher.settings.indexes import Index
from fetcher.sources.base import Get, Question
from policies.versions import schemes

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


def _composer_lock() -> Reader:
    from fetcher.ecosystems.composer.composer_lock import read

    return read


def _installer() -> type[Installer]:
    from fetcher.ecosystems.composer.installer import ComposerInstaller

    return ComposerInstaller


def _packagist() -> ReadPackage:
    from fetcher.ecosystems.composer.packagist import read

    return read


async def _has_advisories(get: Get) -> object:
    from fetcher.ecosystems.composer.packagist import read_advisories

    return await read_advisories("guzzlehttp/guzzle", get)


ECOSYSTEM = Ecosystem(
    purl_type="composer",
    valid_name=re.compile(_NAME),
    normal_name=str.lower,
    private_prefixes=("",),
    kinds=(
        Kind("composer.lock", _composer_lock, role="lockfile"),
        needs_lockfile(
            "composer.json", "composer.lock", r'"[\w.-]+/[\w.-]+"\s*:', names_its_folder
        ),
    ),
    index=_Packagist,
    index_mentions=(IndexMention(r"composer\.lock", _ENTRY_AND_INDEX),),
    scheme=schemes.composer,
    known_release=KnownRelease("Packagist", "swiftmailer/swiftmailer", "v6.3.0", "is abandoned"),
    more_questions=(Question("Packagist advisories", "guzzle has some", (_has_advisories,)),),
    other_hosts=("https://packagist.org",),
    usual_cost=2,
    read=_packagist,
    installer=_installer,
)
