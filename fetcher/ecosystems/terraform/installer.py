"""The providers that Terraform's own settings take from a mirror or a folder."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fetcher.base.validation import printable, read_text
from fetcher.manifests import builds
from fetcher.manifests.base import Installer
from fetcher.manifests.found import first_reason
from policies.items.coverage import Reason

_A_FOLDER = "a folder"
_FILES = (".terraformrc", "terraform.rc", ".tofurc", "tofu.rc", ".tfrc")
_PUBLIC_NAMESPACES = ("hashicorp/", "opentofu/")  # the registries' own
# These files are in HCL's first version, whose quoted keys our parser refuses.
_COMMENT = re.compile(r'("[^"\n]*")|(?:#|//)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_MIRROR = re.compile(r'(?:network|filesystem)_mirror[\s"=]*+\{((?:"[^"\n]*+"|[^{}])*+)')
_OVERRIDES = re.compile(r'dev_overrides[\s"=]*+\{((?:"[^"\n]*+"|[^{}])*+)')


class _Mirror(NamedTuple):
    url: str
    file: str
    include: list[str]
    exclude: list[str]

    def may_serve(self, host: str, name: str) -> bool:
        def matches(pattern: str) -> bool:
            return fnmatchcase(f"{host}/{name}" if pattern.count("/") > 1 else name, pattern)

        return any(map(matches, self.include or ["*"])) and not any(map(matches, self.exclude))


class TerraformInstaller(Installer):
    def default_skip_reason(self, name: str, folder: Path) -> Reason | None:
        """A mirror may hold a private provider under the public registry's address."""
        provider, host = name.lower(), urlsplit(self.index.public_url).netloc
        if provider.count("/") != 1 or provider.startswith(_PUBLIC_NAMESPACES):
            return None
        mirrors = [each for each in self._mirrors if each.may_serve(host, provider)]
        # Terraform looks in these with no setting at all.
        homes = (Path.home() / ".terraform.d", Path.home() / ".local/share/terraform")
        for each in (folder / "terraform.d", *homes):
            if os.path.isdir(each / "plugins" / host / provider):  # noqa: PTH112 (never raises)
                mirrors.append(_Mirror(_A_FOLDER, f"{each.name}/plugins", [], []))
        return first_reason(self.index.skip_reason(e.url, e.file, True) for e in mirrors)

    @cached_property
    def _mirrors(self) -> list[_Mirror]:
        project = self.project
        settings = [
            *project.readable(name for name in project.files if name.endswith(_FILES)),
            *((path.name, read_text(path, path.name, "replace")) for path in self._outside()),
        ]
        texts = [(file, _COMMENT.sub(r"\1", text)) for file, text in settings]
        # A build may write such a file.
        texts += (each for each in project.once(builds.texts) if "provider_installation" in each[1])
        return [mirror for file, text in texts for mirror in _mirrors_in(printable(file), text)]

    def _outside(self) -> Iterator[Path]:
        """The user's files, and those of the repository above the project."""
        home, variable = Path.home(), os.environ.get
        opentofu = Path(variable("XDG_CONFIG_HOME") or home / ".config") / "opentofu"
        above = self.project.down_to(self.project.root)[:-1]
        folders = (home, Path(variable("APPDATA") or home), *above)
        paths = (
            *(Path(variable(name, "")) for name in ("TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG")),
            *(folder / name for folder in folders for name in _FILES),
            opentofu / "tofurc",
            *(path for each in (home / ".terraform.d", opentofu) for path in each.glob("*.tfrc")),
        )
        return filter(os.path.isfile, paths)


def _mirrors_in(file: str, text: str) -> Iterator[_Mirror]:
    for body in _MIRROR.findall(text):
        url = next(iter(_strings("url", body)), _A_FOLDER)
        yield _Mirror(url, file, *(_strings(key, body.lower()) for key in ("include", "exclude")))
    for body in _OVERRIDES.findall(text):
        if providers := re.findall(r'"([^"]+)"\s*=', body.lower()):
            yield _Mirror(_A_FOLDER, file, providers, [])


def _strings(key: str, body: str) -> list[str]:
    value = re.search(rf'\b{key}"?\s*=\s*(\[[^]]*|"[^"]*")', body)
    return re.findall(r'"([^"]*)"', value[1]) if value else []
