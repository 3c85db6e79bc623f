"""Times `freshness check` over TLS, on an npm project and on a repository of six ecosystems.

Run it from the root of a checkout: python benchmarks/projects.py FOLDER-OF-THE-PEERS'-PROGRAMS
It needs npm on the PATH. Each host has a port of its own, and so its own limits.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import contenders
import index
import server
import timing
from contenders import FRESHNESS
from invented import Invented, Json
from npm_registry import Registry

NPM_PINS = 1_100
PINS_AN_ECOSYSTEM = 200
RUNS = 3
SLOW_SECONDS = 8  # a command that takes longer runs once
ADVISORY_HOSTS = ("api.deps.dev", "api.osv.dev")


class Entrant(NamedTuple):
    name: str
    command: Sequence[object]
    must_say: list[str]  # a time counts only if the answer is whole
    exit_codes: tuple[int, ...] = (0, 1)


class Course(NamedTuple):
    """A project, and the servers that it leads to."""

    folder: Path
    urls: dict[str, str]
    authority: Path

    def environment(self, home: Path) -> dict[str, str]:
        """npm gets no settings but these, and so has no other address."""
        npm = {
            "registry": self.urls["npm"],
            "globalconfig": str(home / "none"),
            "update_notifier": "false",
            "fund": "false",
        }
        shared = contenders.environment(home, self.urls[server.OWN])
        return (
            shared
            | {f"npm_config_{key}": value for key, value in npm.items()}
            | dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(self.authority))
            | {"PATH": f"{shared['PATH']}:{program('node').parent}"}
        )

    def run(self, entrant: Entrant, home: Path) -> tuple[timing.Run, int]:
        """With the number of its requests."""
        run = timing.run(entrant.command, self.folder, self.environment(home))
        answers = server.answers_since_last_asked(self.urls[server.OWN])
        is_whole = all(word in run.output for word in entrant.must_say)
        if not is_whole or answers["elsewhere"] or run.exit_code not in entrant.exit_codes:
            sys.exit(f"{entrant.name} did not answer in full ({answers}):\n{run.output[-2000:]}")
        return run._replace(output=""), answers.total()

    @contextmanager
    def from_nothing(self) -> Iterator[Path]:
        """A home with no cache, and a project with no ledger."""
        shutil.rmtree(self.folder / ".freshness", ignore_errors=True)
        with tempfile.TemporaryDirectory() as home:
            yield Path(home)


def program(name: str) -> Path:
    return Path(shutil.which(name) or sys.exit(f"{name} is not on the PATH"))


def race(title: str, course: Course, ours: Entrant, peers: list[Entrant]) -> None:
    """They take turns, so that a slow minute on the machine falls on all alike."""
    entrants = [ours, *peers]
    pairs: list[list[list[tuple[timing.Run, int]]]] = [[] for _ in entrants]
    for _ in range(RUNS):
        for entrant, found in zip(entrants, pairs, strict=True):
            if not found or found[0][0][0].seconds < SLOW_SECONDS:
                with course.from_nothing() as home:
                    found.append([course.run(entrant, home) for _ in range(2)])
    print(f"\n{title}\n\n| Command | Cold s | Second s | CPU s | Memory MB | Requests |")
    print("|---|---|---|---|---|---|")
    seconds = []
    for entrant, found in zip(entrants, pairs, strict=True):
        cold, second = (timing.typical([pair[turn][0] for pair in found]) for turn in (0, 1))
        seconds.append((cold.seconds, second.seconds))
        print(
            f"| {entrant.name} | {cold.seconds:.2f} | {second.seconds:.2f} "
            f"| {cold.cpu_seconds:.2f}, {second.cpu_seconds:.2f} "
            f"| {max(cold.megabytes, second.megabytes):.0f} "
            f"| {found[-1][0][1]:,}, {found[-1][1][1]:,} |"
        )
    cold, second = (own / sum(others) for own, *others in zip(*seconds, strict=True))
    print(f"Cold: {cold:.2f} times the peers' commands together; second: {second:.2f}")
    server.set_cache_control(course.urls[server.OWN], "max-age=300")
    with course.from_nothing() as home:
        _, (fresh, requests) = (course.run(ours, home) for _ in range(2))
    print(f"While the answers are fresh: {fresh.seconds:.2f} s, {requests} requests", flush=True)


def findings(packages: Sequence[index.Package]) -> tuple[list[str], list[str]]:
    """What shows that the newer releases were found, and the advisories."""
    newer = [word for each in packages for word in (each.name, each.versions[-1])]
    return newer, [id_ for each in packages for id_ in each.advisories]


def ours(*packages: Sequence[index.Package]) -> Entrant:
    words = [word for each in packages for found in findings(each) for word in found]
    command = [FRESHNESS, "check", "--all", "--fail-on", "incomplete"]
    return Entrant("freshness check", command, words, exit_codes=(0,))


def npm_commands(registry: Registry) -> list[Entrant]:
    newer, advisories = findings(registry.packages)
    return [
        Entrant("npm outdated --all", [program("npm"), "outdated", "--all"], newer),
        Entrant("npm audit", [program("npm"), "audit"], advisories),
    ]


def write_settings(folder: Path, urls: dict[str, str]) -> None:
    """A site is named for its ecosystem, or for the host that it stands in for."""
    indexes = "".join(f'{name} = "{urls[name]}"\n' for name in ("npm", "pypi") if name in urls)
    mirrors = "".join(f'"https://{name}" = "{url}"\n' for name, url in urls.items() if "." in name)
    (folder / "freshness.toml").write_text(f"[indexes]\n{indexes}[mirrors]\n{mirrors}")


@contextmanager
def npm_project(folder: Path) -> Iterator[tuple[Course, Entrant, list[Entrant]]]:
    registry, authority = Registry(NPM_PINS), folder / "authority.pem"
    with server.serving(dict.fromkeys(("npm", *ADVISORY_HOSTS), registry), authority) as urls:
        registry.write_project(folder, urls["npm"])
        write_settings(folder, urls)
        yield Course(folder, urls, authority), ours(registry.packages), npm_commands(registry)


def write_other_ecosystems(folder: Path) -> None:
    """Cargo, Go, Maven and RubyGems."""
    pins = [(f"bench{n:05}", f"1.{n}.0") for n in range(PINS_AN_ECOSYSTEM)]

    def each(form: str) -> str:
        return "".join(form.format(*pin) for pin in pins)

    crates = 'source = "registry+https://github.com/rust-lang/crates.io-index"'
    jar = "<groupId>org.bench</groupId><artifactId>{}</artifactId><version>{}</version>"
    jars = each(f"<dependency>{jar}</dependency>\n")
    files = {
        "Cargo.lock": "version = 4\n"
        + each(f'[[package]]\nname = "{{}}"\nversion = "{{}}"\n{crates}\n'),
        "go.mod": "module app.example/app\n" + each("require github.com/bench/{} v{}\n"),
        "pom.xml": f"<project><groupId>app</groupId><dependencies>{jars}</dependencies></project>",
        "Gemfile.lock": "GEM\n  remote: https://rubygems.org/\n  specs:\n" + each("    {} ({})\n"),
    }
    for name, text in files.items():
        (folder / name).write_text(text)


def preview(folder: Path, *arguments: str) -> Json:
    """Of a command that sends nothing."""
    command = [FRESHNESS, *arguments, "--format", "json"]
    alone = {"HOME": str(folder)}
    return json.loads(subprocess.run(command, cwd=folder, env=alone, capture_output=True).stdout)


@contextmanager
def mixed_repository(folder: Path, peers: Path) -> Iterator[tuple[Course, Entrant, list[Entrant]]]:
    write_other_ecosystems(folder)
    invented = Invented(preview(folder, "list")["items"])
    registry, pypi = Registry(PINS_AN_ECOSYSTEM), index.Index(PINS_AN_ECOSYSTEM)
    made_up = cache(lambda url: (body := invented.answer(url)) and server.answer(body))

    def site(host: str, path: str, *rest: object) -> server.Answer | None:
        return registry(path, *rest) or made_up(f"https://{host}{path}")

    hosts = {*preview(folder, "check", "--dry-run")["hosts"], *ADVISORY_HOSTS}
    sites = {"npm": registry, "pypi": pypi} | {host: partial(site, host) for host in hosts}
    with server.serving(sites, authority := folder / "authority.pem") as urls:
        packages = list(pypi.packages.values())
        registry.write_project(folder, urls["npm"])
        contenders.uv_lock(folder, packages, urls["pypi"])
        contenders.installed(folder, packages, urls["pypi"])
        write_settings(folder, urls)
        outdated, audit, *_ = contenders.peers(peers, urls["pypi"])
        both = zip((outdated, audit), findings(packages), strict=True)
        uv_commands = [Entrant(each.name, each.command, words) for each, words in both]
        entrants = [*npm_commands(registry), *uv_commands]
        yield Course(folder, urls, authority), ours(registry.packages, packages), entrants


def main() -> None:
    mixed = f"Six ecosystems of {PINS_AN_ECOSYSTEM} pins each; the peers read two of them"
    for title, prepare in (
        (f"An npm project of {NPM_PINS:,} pins", npm_project),
        (mixed, partial(mixed_repository, peers=Path(sys.argv[1]).absolute())),
    ):
        with tempfile.TemporaryDirectory() as folder, prepare(Path(folder)) as prepared:
            race(title, *prepared)


if __name__ == "__main__":
    main()
