"""Helm: Chart.yaml and Chart.lock; chart repositories, and charts in OCI registries."""

from pathlib import Path

from fetcher.base.lazy import lazy_imports
from fetcher.ecosystems.base import Ecosystem, KnownRelease
from fetcher.manifests.base import Kind, Project, has_key
from fetcher.settings.indexes import Index
from policies.versions import range_syntaxes, schemes

with lazy_imports():
    from fetcher.ecosystems.helm import chart_yaml, repository

_has_dependencies = has_key("dependencies")


class _Stable(Index):
    """Helm has no central index. This archive serves a `[[watch]]` that names none."""

    def public_addresses(self) -> tuple[str, ...]:
        return ("https://charts.helm.sh/stable",)


def _is_a_charts(path: Path, project: Project) -> bool:
    """Ansible has a file of the same name."""
    return path.with_name("Chart.yaml").is_file() and _has_dependencies(path, project)


ECOSYSTEM = Ecosystem(
    purl_type="helm",
    kinds=(
        Kind("chart.yaml chart.lock requirements.lock", lambda: chart_yaml.read, _has_dependencies),
        Kind("requirements.yaml", lambda: chart_yaml.read, _is_a_charts),
    ),
    index=_Stable,
    scheme=schemes.semver,
    range_syntax=lambda text: range_syntaxes.npm(text.replace(",", " ")),  # Helm allows commas
    known_release=KnownRelease("Helm", "redis", "10.5.7", "is deprecated"),
    other_hosts=(),
    usual_cost=2,  # an index is often behind a redirect, and a registry asks for a token
    read=lambda: repository.read,
)
