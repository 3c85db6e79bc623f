import os
import re
from textwrap import dedent
from urllib.parse import unquote

import pytest

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import read_manifests
from fetcher.settings import load_settings
from policies.items.coverage import Skipped


@pytest.fixture(autouse=True)
def _no_installer_settings(monkeypatch):
    for name in list(os.environ):
        if re.match(r"(?i)go[a-z]+$|yarn_|pnpm_|xdg_config_home|appdata", name):
            monkeypatch.delenv(name)


class Discovered:
    """What discovery finds, with ids that lack their `pkg:` and their percent signs."""

    def __init__(self, root):
        settings = load_settings(root, ECOSYSTEMS)
        self.project = Project(root, settings, ECOSYSTEMS)
        manifests = read_manifests(self.project, lambda name: ()).manifests
        found = [each for manifest in manifests for each in manifest.found]
        items = [
            (unquote(each.id).removeprefix("pkg:"), each)
            for each in found
            if not isinstance(each, Skipped)
        ]
        self.lines = {name: item.used_in[0].line for name, item in reversed(items)}
        self.pins = set(self.lines)
        self.direct = {name for name, item in items if item.direct}
        self.development = self.pins - {name for name, item in items if not item.development}
        self.skipped = {each.name: each.reason for each in found if isinstance(each, Skipped)}
        self.problems = [manifest.problem for manifest in manifests if manifest.problem]


@pytest.fixture
def discover(project):
    """Writes files and reads the project. Only a `broken` one may have problems."""

    def run(files, broken=False):
        for name, content in files.items():
            is_text = isinstance(content, str)
            project.write(name, dedent(content).lstrip("\n") if is_text else content)
        found = Discovered(project.root)
        assert bool(found.problems) == broken, found.problems
        return found

    return run
