"""Whether a place is a test, an example or a generated result, and not what the project runs."""

import re
from functools import cached_property

from fetcher.manifests.base import Project
from fetcher.manifests.outlines.base import Entry
from fetcher.manifests.outlines.languages import CONFIGURATION, DATA, language_of

_TEST_FOLDER = re.compile(
    r"(?i)(?:(?:unit|integration|e2e|smoke|android)[._-]?)?test|(?:.*[._-])?tests|e2e|cypress"
    r"|__\w+__|fixtures?|test[_-]?(?:data|utils|fixtures)|mocks?|cassettes"
)
_TEST_FILE = re.compile(
    r"test_.*|tests?\.\w+|conftest\.py|.*(?:[._-]test|[._]spec|\.stories|\.fixture|\.cy)s?\.\w+"
    r"|.*[a-z]Tests?\.(?:java|kt|cs|swift|php|scala)|\.env\.test.*"
)
_EXAMPLE_FOLDER = re.compile(
    r"(?i)(?:.*[_-])?examples|example|samples?|demos?|docs?|cookbooks?|tutorials?|specs?|testing"
)
_EXAMPLE_FILE = re.compile(r"(?i)(?:examples?(?:_\w+)?|\w+_example)\.(?:py|[jt]s|go|rb|ipynb)")
_RESULTS = re.compile(
    r"(?i)(?<![a-z])(?:results?|outputs|leaderboards?|(?:runs|logs)(?=/))(?![a-z])"
    r"|(?:^|/)(?:output|_data)/"  # the latter holds what a Jekyll site shows
)
_ONLY_RESULTS = re.compile(r"(?i)results?|outputs?|runs|logs")
_ONE_RUN = re.compile(r"(?i)(?!v\d).*\d(?![a-z]).*")  # `run1` or a date, but not `v2` or `i18n`
_SETTINGS = re.compile(
    r"(?i)conf(?:ig|s?(?![a-z]))|settings|defaults|application|values|agents?\b|prompts?\b"
)
_SHIPPED = frozenset({"src", "app", "lib", "pages", "routes", "components", "internal", "pkg"})
_TOOLING = re.compile(r"\.|(?:scripts|tools)/|(?:setup|noxfile)\.py$|[\w.]+\.config\.\w+$")


class Development:
    def __init__(self, project: Project) -> None:
        self._project = project

    def includes(self, name: str, entry: Entry) -> bool:
        # Rust keeps a file's tests in that file.
        if is_test(name) or any(each.parts[:2] == ["mod", "tests"] for each in entry.outward()):
            return True
        return self.is_result(name) or (self._is_example(name) and self._has_other_code)

    def is_result(self, name: str) -> bool:
        """Whether it holds generated results or logs. Runs save their settings there too."""
        *folders, file = name.split("/")
        if _SETTINGS.search(file) and self._is_shipped(folders) and not self._is_saved(folders):
            return False
        return language_of(name) in DATA and bool(_RESULTS.search(name))

    def _is_saved(self, folders: list[str]) -> bool:
        """Whether runs write there. `search_results/`, or `results/` with code, is a feature."""
        for depth, folder in enumerate(folders, 1):
            if _RESULTS.search(f"{folder}/") and any(map(_ONE_RUN.fullmatch, folders[depth:])):
                return True
            if _ONLY_RESULTS.fullmatch(folder):
                return "/".join(folders[:depth]) not in self._project.once(_folders_with_code)
        return False

    def _is_example(self, name: str) -> bool:
        """`src/app/docs/` is a feature and `com/example/` a package, whatever they are called."""
        *folders, file = name.split("/")
        for depth, folder in enumerate(folders):
            if _EXAMPLE_FOLDER.fullmatch(folder) and (
                folder.endswith("examples") or not self._is_shipped(folders[:depth])
            ):
                return True
        return bool(_EXAMPLE_FILE.fullmatch(file)) and not self._is_shipped(folders)

    def _is_shipped(self, folders: list[str]) -> bool:
        is_package = folders and self._project.root.joinpath(*folders, "__init__.py").exists()
        return bool(is_package or _SHIPPED.intersection(folders))

    @cached_property
    def _has_other_code(self) -> bool:
        """In a project with no other code, the examples are the product."""
        return any(
            language_of(name) not in (None, *CONFIGURATION)
            and not (_TOOLING.match(name) or is_test(name) or self._is_example(name))
            for name in self._project.files
        )


def _folders_with_code(project: Project) -> set[str]:
    code = (name for name in project.files if language_of(name) not in (None, *CONFIGURATION))
    return {name.rpartition("/")[0] for name in code}


def is_test(name: str) -> bool:
    *folders, file = name.split("/")
    return bool(_TEST_FILE.fullmatch(file)) or any(map(_TEST_FOLDER.fullmatch, folders))
