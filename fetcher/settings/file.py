"""The keys of `freshness.toml`, and reading it."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, field
from msgspec.structs import asdict

from fetcher.base.errors import InputError
from fetcher.base.validation import TomlLines, convert, parse_toml, read_text, suggest, table_lines
from fetcher.settings import fail_on
from fetcher.settings.base import Table, check_url
from fetcher.settings.leaderboard import Leaderboard, with_preset
from policies.base.records import Count, MaxAge, Text120, Text300
from policies.items.candidates import Profile
from policies.items.fail_rules import Ignore, Severity
from policies.items.freshness import FreshnessPolicy
from policies.items.item import Place
from policies.items.providers import Provider
from policies.items.records import Kind
from policies.scores.records import Benchmark, Reporter
from policies.scores.staleness import StalenessPolicy

FILE_NAME = "freshness.toml"

Days = Annotated[int, Meta(ge=0)]
Ratio = Annotated[float, Meta(ge=0, le=1)]


class CheckSettings(Table, frozen=True):
    max_fetches: Count | None = None
    fail_on: str | tuple[str, ...] | None = None
    max_age_days: dict[Kind, MaxAge] = field(default_factory=dict)
    fail_within: Days | None = None
    min_release_age_days: Days = 0
    min_severity: Severity = "low"
    include_development: bool = False

    def __post_init__(self) -> None:
        fail_on.FRESHNESS.parse(self.fail_on)

    @property
    def policy(self) -> FreshnessPolicy:
        return FreshnessPolicy(max_age_days=self.max_age_days)


class ScoresSettings(Table, frozen=True):
    max_fetches: Count | None = None
    fail_on: str | tuple[str, ...] | None = None
    max_age_days: dict[Reporter, MaxAge] = field(default_factory=dict)
    contradiction_tolerance_ratio: Ratio = StalenessPolicy().contradiction_tolerance_ratio

    def __post_init__(self) -> None:
        fail_on.SCORES.parse(self.fail_on)

    @property
    def policy(self) -> StalenessPolicy:
        return StalenessPolicy(
            max_age_days=self.max_age_days,
            contradiction_tolerance_ratio=self.contradiction_tolerance_ratio,
        )


class Watch(Table, frozen=True, kw_only=True):
    kind: Kind | None = None
    identity: Text300
    pinned_version: Text120 | None = None
    release_feed: str | None = None
    deprecation_page: str | None = None
    provider: Text120 | None = None
    selector: Text300 | None = None
    also_known_as: tuple[Text300, ...] = ()
    license: Text300 | None = None
    max_age_days: MaxAge | None = None
    noun_ref: Text300 | None = None

    def __post_init__(self) -> None:
        check_url("release_feed", self.release_feed)
        check_url("deprecation_page", self.deprecation_page)
        if self.kind in ("api", "page") and self.identity.startswith(("http://", "https://")):
            check_url("identity", self.identity)


class OwnProvider(Provider, frozen=True):
    def __post_init__(self) -> None:
        for role, page in self.pages():
            for url in page.urls:
                check_url("deprecation_page" if role == "notices" else "models_page", url)
        _expression("route_prefix", self.route_prefix)
        _expression("snapshot_suffix", self.snapshot_suffix)
        for pattern, _ in self.spellings:
            _expression("spellings", pattern)
        if any(_expression("wrappers", each).groups != 1 for each in self.wrappers):
            raise ValueError("each of wrappers needs one group, for the model's id")
        if self.alias_pattern and _expression("alias_pattern", self.alias_pattern).groups != 1:
            raise ValueError(
                "alias_pattern needs one group, for the name that the alias stands for"
            )


def _expression(key: str, pattern: str | None) -> re.Pattern[str]:
    try:
        re.compile(pattern or "")
        return re.compile(f"^(?:{pattern})")  # as it is used
    except (re.error, OverflowError) as error:
        raise ValueError(f"{key} is not a regular expression: {error}") from error


class _Keys(Table, frozen=True):
    manifests: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    exclude_paths: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    kubernetes_version: str | None = None
    check: CheckSettings = CheckSettings()
    scores: ScoresSettings = ScoresSettings()
    indexes: dict[str, str] = field(default_factory=dict)
    index_aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    mirrors: dict[str, str] = field(default_factory=dict)
    watch: tuple[Watch, ...] = ()
    ignore: tuple[Ignore, ...] = ()
    provider: tuple[OwnProvider, ...] = ()
    profile: Profile = Profile()
    leaderboard: tuple[Leaderboard, ...] = ()
    benchmark: tuple[Benchmark, ...] = ()

    def __post_init__(self) -> None:
        if any("\0" in pattern for pattern in self.manifests or ()):
            raise ValueError("manifests: a path cannot hold a NUL")
        cluster = self.kubernetes_version
        if cluster is not None and not re.fullmatch(r"v?1\.\d{1,3}(?:[.+-]\S*)?", cluster):
            raise ValueError('kubernetes_version: give the release of your cluster, such as "1.33"')
        for purl_type, url in self.indexes.items():
            check_url(f"indexes.{purl_type}", url)
        for purl_type, urls in self.index_aliases.items():
            for url in urls:
                check_url(f"index_aliases.{purl_type}", url)
        for number, pair in enumerate(self.mirrors.items(), 1):
            for url in pair:
                check_url(f"each side of [mirrors] entry {number}", url)


class Settings(_Keys, frozen=True):
    text: str = ""
    provider_keys: tuple[tuple[str, ...], ...] = ()  # those that each `[[provider]]` gives

    def lines_of(self, table: str) -> list[int]:
        """Where each `[[table]]` starts."""
        return table_lines(self.text, table)


def load_settings(root: Path, purl_types: Collection[str]) -> Settings:
    """`purl_types` are those that have an index."""
    path = root / FILE_NAME
    is_there = path.exists() or path.is_symlink()
    for other in () if is_there else root.glob("*"):
        if other.name.lower() in (FILE_NAME, f"{FILE_NAME}.txt"):
            raise InputError(f"{other.name}: rename it to {FILE_NAME}")
    text = read_text(path, FILE_NAME) if is_there else ""
    keys = parse_toml(text, FILE_NAME)
    if isinstance(keys.get("leaderboard"), list):
        keys["leaderboard"] = _with_presets(keys["leaderboard"], text)
    fields = asdict(convert(keys, _Keys, FILE_NAME, text))
    for table in ("indexes", "index_aliases"):
        for key in (each for each in fields[table] if each not in purl_types):
            place = Place(FILE_NAME, TomlLines(text).of(table, key))
            raise InputError(f"{place}: {table}: unknown key {key!r}; {suggest(key, purl_types)}")
    return Settings(**fields, text=text, provider_keys=tuple(map(tuple, keys.get("provider", ()))))


def project_of(folder: Path) -> Path | None:
    """The nearest folder, from this one up, that has settings or is a repository's top."""
    upward = (folder.resolve(), *folder.resolve().parents)
    return next((e for e in upward if (e / FILE_NAME).exists() or (e / ".git").exists()), None)


def for_a_subfolder(settings: Settings) -> Settings:
    """What a folder with no settings takes from the project around it: where names may be sent."""
    return Settings(
        exclude=settings.exclude,
        public=settings.public,
        indexes=settings.indexes,
        index_aliases=settings.index_aliases,
        mirrors=settings.mirrors,
    )


def _with_presets(tables: list[Any], text: str) -> list[Any]:
    lines = iter(table_lines(text, "leaderboard"))
    filled = []
    for table in tables:
        place = Place(FILE_NAME, next(lines, None))
        try:
            filled.append(with_preset(table))
        except ValueError as error:
            raise InputError(f"{place}: {error}") from error
    return filled
