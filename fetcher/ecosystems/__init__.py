"""One folder for each ecosystem: its lockfiles, its installer's settings and its index."""

from fetcher.ecosystems import (
    cargo,
    composer,
    conda,
    go,
    helm,
    maven,
    npm,
    nuget,
    pub,
    python,
    rubygems,
    terraform,
)
from fetcher.settings import Settings
from policies.items.id_patterns import covers
from policies.items.item import Item

ECOSYSTEMS = {
    each.purl_type: each
    for each in (
        helm.ECOSYSTEM,  # before Python, which takes any other requirements.lock
        python.ECOSYSTEM,
        npm.ECOSYSTEM,
        cargo.ECOSYSTEM,
        go.ECOSYSTEM,
        maven.ECOSYSTEM,
        rubygems.ECOSYSTEM,
        nuget.ECOSYSTEM,
        composer.ECOSYSTEM,
        terraform.ECOSYSTEM,
        terraform.OPENTOFU,
        conda.ECOSYSTEM,
        pub.ECOSYSTEM,
    )
}


def index_urls(settings: Settings) -> dict[str, str]:
    """The address that is asked, by purl type."""
    return {name: each.index(name, settings).url for name, each in ECOSYSTEMS.items()}


def stays_on_its_index(item: Item, settings: Settings) -> bool:
    """Whether third parties may not be told of it. A declared index may serve private scopes."""
    ecosystem = ECOSYSTEMS.get(item.purl_type or "")
    if item.reach or not ecosystem or not item.name.startswith(ecosystem.private_prefixes):
        return item.reach == "index"
    index = ecosystem.index(ecosystem.purl_type, settings)
    is_public = not index.is_declared or index.is_public(index.url)
    return not (is_public or any(covers(each, item) for each in settings.public))
