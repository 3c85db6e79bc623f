"""Ruby: Gemfile.lock, Gemfile and gemspecs; RubyGems."""

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import ADDRESS, IndexMention, Kind
from fetcher.manifests.unsupported import names_its_folder, unless_locked
from fetcher.settings.indexes import Index
from policies.versions import range_syntaxes, schemes

with lazy_imports():
    from fetcher.ecosystems.rubygems import api, gemfile, gemfile_lock

_LOCKS = "gemfile.lock gems.locked"


class _RubyGems(Index):
    def public_addresses(self) -> tuple[str, ...]:
        return (
            "https://rubygems.org",
            "www.rubygems.org",
            "index.rubygems.org",
            "gems.ruby-china.com",
        )


ECOSYSTEM = Ecosystem(
    purl_type="gem",
    kinds=(
        Kind(
            "gemfile*.lock *.gemfile.lock gems.locked", lambda: gemfile_lock.read, role="lockfile"
        ),
        unless_locked("gemfile", lambda: gemfile.read, _LOCKS, covers=names_its_folder),
        unless_locked("gems.rb", lambda: gemfile.read, _LOCKS),
        unless_locked("*.gemspec", lambda: gemfile.read, _LOCKS, r"_dependency\b"),
    ),
    index=_RubyGems,
    index_mentions=(
        IndexMention(r"gemfile(?:\.lock)?|gems\.rb", f"(?:source|remote)[ :(]+{ADDRESS}"),
    ),
    scheme=schemes.gem,
    range_syntax=range_syntaxes.gem,
    osv_name="RubyGems",
    deps_dev_system="rubygems",
    known_release=KnownRelease("RubyGems", "i18n", "0.4.0", "is old", lambda facts: facts.newer),
    usual_cost=3,
    read=lambda: api.read,
)
