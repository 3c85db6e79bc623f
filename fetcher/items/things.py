"""What a user types after `freshness ask`, as pins."""

import re
from collections.abc import Mapping, Set
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement

from fetcher.base.errors import InputError
from fetcher.items.watched_items import parse_purl
from fetcher.manifests import pins
from fetcher.manifests.base import Project, Purl
from fetcher.manifests.found import Found, shown
from fetcher.manifests.kubernetes.charts import chart
from fetcher.models.in_source import spelling
from fetcher.models.providers import with_provider
from policies.items.coverage import Skipped
from policies.items.item import GIT_HOSTS, Item, Place, purl
from policies.items.providers import Providers

_LONGEST = 300
_FORMS = (
    "name==1.2.3 (PyPI), name@1.2.3 (npm), a purl such as pkg:cargo/name@1.2.3, "
    "image:tag, or a model as provider/id"
)
_NPM = re.compile(r"(?P<name>(?:@[\w.-]+/)?[\w.-]+)(?:@(?P<version>[^@/:]+))?", re.ASCII)
_WHOLE_SEMVER = re.compile(r"[v=]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)")
_GO = re.compile(r"([\w-]+(?:\.[\w-]+)+/[^@:]+)@(v\d+\.\d+\.\d+\S*)")
_MAVEN = re.compile(r"([\w.-]+):([\w.-]+):(\d[\w.+-]*)")
_ONE_VERSION = re.compile(r"\w[\w.+!-]*(?<!\.[xX])", re.ASCII)
# npm and PyPI have packages of these names too, which few people mean.
_RUNTIMES = ("go", "golang", "java", "node", "nodejs", "php", "python", "ruby", "rust")


class Things:
    """`pinned` has the names that the project in this folder pins, by purl type."""

    def __init__(
        self, project: Project, folder: Path, providers: Providers, pinned: Mapping[str, Set[str]]
    ) -> None:
        self._project, self._providers, self._pinned = project, providers, pinned
        self._folder = folder  # whose installer settings count

    def read(self, typed: str) -> Found:
        """Raises `InputError` for what is malformed or ambiguous."""
        text = typed.strip()
        place = Place(repr(shown(text)), None)
        if len(text) > _LONGEST or not text.isprintable() or "://" in text.partition("?")[0]:
            raise InputError(f"{place}: not a thing to ask about; write {_FORMS}")
        is_purl = text.lower().startswith("pkg:")
        found = self._purl(text, place) if is_purl else self._short(text, place)
        if isinstance(found, Skipped) and found.kind == "unresolved":
            raise InputError(f"{place}: {found.why.text}; write {_FORMS}")
        return found

    def _purl(self, text: str, place: Place) -> Found:
        kind, identity, version, registry = parse_purl(text, place)
        name = unquote(identity.partition("/")[2])
        if kind == "helm":
            if not registry:
                example = f"{identity}@{version or '1.2.3'}?repository_url=https://charts.example"
                raise InputError(f"{place}: a chart needs its repository; write {example}")
            return chart(name, version or _range_in(text), registry, place, self._project)
        if kind in self._project.package_types:
            is_one = version and version != "latest" and _ONE_VERSION.fullmatch(version)
            if is_one:
                return self._package(kind, name, place, version=version)
            return self._package(kind, name, place, allowed=version or _range_in(text))
        if kind == "docker":
            host = f"{registry.split('://')[-1].partition('/')[0]}/" if registry else ""
            tag = version or "latest"
            reference = f"{host}{name}{'@' if ':' in tag else ':'}{tag}"
            return pins.image(reference, reference, place)
        if kind == "huggingface":
            return Item(kind="model", identity=identity, pinned_version=version, from_manifest=True)
        if kind not in (*GIT_HOSTS, "generic"):
            others = ("docker", "generic", "huggingface", *GIT_HOSTS)
            known = ", ".join(sorted((*self._project.package_types, *others)))
            raise InputError(f"{place}: the type {kind!r} is not looked up; these are: {known}")
        if not version:
            raise InputError(f"{place}: it needs a version; write {identity}@VERSION")
        if kind == "generic":
            return pins.runtime(name.lower(), version, place)
        inside = text.partition("#")[2]
        return pins.repository(f"https://{GIT_HOSTS[kind]}/{name}", version, place, inside)

    def _short(self, text: str, place: Place) -> Found:
        name, *version = re.split("==|@", text, maxsplit=1)
        if name.lower() in _RUNTIMES:
            runtime = f"pkg:generic/{name.lower()}@{version[0] if version else 'VERSION'}"
            raise InputError(
                f"{place}: the runtime or a package? Write {runtime}, or a purl such as "
                f"pkg:npm/{text.replace('==', '@')}"
            )
        if re.match(r"[\w.-]+ *(?:\[[^]]*] *)?(?:[=~!]=|[<>])|[\w.-]+\[", text):
            return self._requirement(text, place)
        if model := self._model(text, place):
            return model
        if (npm := _NPM.fullmatch(text)) and "@" in text:
            # As for npm itself, `1.2` is a range.
            whole = _WHOLE_SEMVER.fullmatch(npm["version"] or "")
            return self._package("npm", npm["name"], place, whole and whole[1], npm["version"])
        if module := _GO.fullmatch(text):
            return self._package("golang", module[1], place, module[2])
        if library := _MAVEN.fullmatch(text):
            return self._package("maven", f"{library[1]}/{library[2]}", place, library[3])
        if ":" in text:
            return pins.image(text, text, place)
        if npm:
            return self._package(self._type_of(text, place), text, place)
        if re.fullmatch(r"[\w.-]+(?:/[\w.-]+)+(?:@[\w.-]+)?", text):
            kinds = ("golang",) if "." in text.partition("/")[0] else ("github", "composer")
            purls = ", ".join(f"pkg:{kind}/{text}" for kind in (*kinds, "huggingface"))
            raise InputError(
                f"{place}: this may be several things; write one of {purls}, an image as "
                f"{name}:TAG, or a hosted model as model:PROVIDER/ID"
            )
        raise InputError(f"{place}: not a thing to ask about; write {_FORMS}")

    def _requirement(self, text: str, place: Place) -> Found:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            raise InputError(f"{place}: not a valid requirement; write {_FORMS}") from None
        allowed = str(requirement.specifier)
        exact = re.fullmatch(r"===?([^,*]+)", allowed)
        return self._package("pypi", requirement.name, place, exact and exact[1], allowed)

    def _model(self, text: str, place: Place) -> Item | None:
        providers = self._providers
        if text.startswith("model:"):  # as a report spells it
            name, _, model = text.removeprefix("model:").partition("/")
            if not ((provider := providers.named(name)) and spelling.is_id(model)):
                known = ", ".join(sorted(each.name for each in providers.all))
                raise InputError(f"{place}: write model:PROVIDER/ID, with one of {known}")
        else:
            unwrapped = ((each, each.unwrapped(text)) for each in providers.all)
            found = next(((p, m) for p, m in unwrapped if m and p.claim(m)), None)
            found = found or providers.resolve(text)
            # `gpt-tokenizer@2.1.0` is a package, and `claude-x@20250101` a model.
            if not (found and spelling.is_id(text)) or re.search(r"@(?!\d{3,}$)", text):
                return None
            provider, model = found
            if ":" in model and not provider.resells:
                raise InputError(
                    f"{place}: a model or an image? Write model:{provider.name}/"
                    f"{model.partition(':')[0]}, or pkg:docker/{text.replace(':', '@')}"
                )
        item = Item(kind="model", identity=model, provider=provider.name, from_manifest=True)
        return with_provider(item, providers)

    def _type_of(self, name: str, place: Place) -> str:
        """The same name is another package on each index, so only the project can tell which."""
        types = self._project.package_types
        having = [k for k, names in self._pinned.items() if types[k].normal_name(name) in names]
        if not having and spelling.has_family_name(name) and spelling.is_versioned(name):
            raise InputError(
                f"{place}: no provider claims this model; write model:PROVIDER/{name}, "
                f"pkg:huggingface/OWNER/{name}, or for a package pkg:pypi/{name}"
            )
        likely = having or list(self._pinned)
        if len(likely) == 1:
            return likely[0]
        purls = " or ".join(purl(each, name) for each in sorted(likely) or ("pypi", "npm"))
        raise InputError(
            f"{place}: which ecosystem? Write {purls}, or for a model model:PROVIDER/{name}"
        )

    def _package(
        self,
        kind: str,
        name: str,
        place: Place,
        version: str | None = None,
        allowed: str | None = None,
    ) -> Found:
        """With neither a version nor a range, its newest release."""
        project = self._project
        package_type = project.package_types[kind]
        name = package_type.normal_name(name)
        # Where a package comes from does not depend on its version.
        any_release = Purl(kind, name, "1.0.0", {}, "")
        private = project.installer(kind).component_skip_reason(any_release, "", self._folder)
        if version:
            return project.pin(kind, name, version, place, private)
        if not package_type.range_syntax:
            raise InputError(f"{place}: it needs one version; write {purl(kind, name)}@VERSION")
        return project.ranged(
            kind, name, "" if allowed == "latest" else allowed or "", place, private
        )


def _range_in(text: str) -> str:
    """Of an id that was copied from a report."""
    found = re.search(r"[?&]range=([^&#]*)", text)
    return unquote(found[1]) if found else ""
