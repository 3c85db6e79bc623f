"""Dart and Flutter: pubspec.lock and pubspec.yaml; pub.dev."""

import re

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import ADDRESS, IndexMention, Kind
from fetcher.settings.indexes import Index
from policies.versions import schemes

with lazy_imports():
    from fetcher.ecosystems.pub import constraints, installer, pub_dev, pubspec_lock, pubspec_yaml


class _Pub(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://pub.dev",
            "pub.dartlang.org",
            "pub.flutter-io.cn",
            "mirrors.tuna.tsinghua.edu.cn/dart-pub",
            "mirror.sjtu.edu.cn/dart-pub",
        )


ECOSYSTEM = Ecosystem(
    purl_type="pub",
    valid_name=re.compile(r"\w+", re.ASCII),
    kinds=(
        Kind("pubspec.lock", lambda: pubspec_lock.read, role="lockfile"),
        Kind("pubspec.yaml", lambda: pubspec_yaml.read, role="ranges"),
    ),
    index=_Pub,
    index_mentions=(
        IndexMention(r"pubspec\.(?:lock|yaml)", rf"\b(?:hosted|url): *(?!\S*\.git\b){ADDRESS}"),
    ),
    scheme=schemes.pub,
    range_syntax=lambda text: constraints.parse(text),
    osv_name="Pub",
    known_release=KnownRelease("pub.dev", "pedantic", "1.11.1", "is discontinued"),
    other_hosts=(),
    usual_cost=2,
    read=lambda: pub_dev.read,
    installer=lambda: installer.PubInstaller,
)
