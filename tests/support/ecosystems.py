"""Invented packages and repositories, in the shapes that their services give."""

import hashlib
import json
import re

from tests.support.upstream import Answer, deps_dev

GO = "https://proxy.golang.org"
MAVEN = "https://repo1.maven.org/maven2"
NUGET = "https://api.nuget.org/v3"
HIVE = f"{NUGET}/registration5-gz-semver2"
REFS = "info/refs?service=git-upload-pack"
NOT_FOUND = Answer(status=404)


def crate(name, releases, *, yanked=(), folder=None, **at_deps_dev):
    lines = [json.dumps({"name": name, "vers": v, "yanked": v in yanked}) + "\n" for v in releases]
    url = f"https://index.crates.io/{folder or f'{name[:2]}/{name[2:4]}'}/{name}".lower()
    return {url: "".join(lines)} | deps_dev("cargo", name, releases, **at_deps_dev)


def gem(name, releases, *, licences=None):
    builds = [
        {
            "number": version,
            "platform": platform,
            "licenses": (licences or {}).get(version, ["MIT"]),
        }
        for version in releases
        for platform in ("ruby", "java")
    ]
    url = f"https://rubygems.org/api/v1/versions/{name}.json"
    return {url: builds} | deps_dev("rubygems", name, releases)


def conda_package(releases, labels=None):
    """`labels` are keyed by version."""
    files = [{"version": v, "labels": (labels or {}).get(v, ["main"])} for v in releases]
    return {"versions": list(releases), "files": files}


def go_module(path, releases, *, mods=None, next_path=None, **at_deps_dev):
    """`mods` are keyed by version. The next major does not exist."""
    base, major = re.fullmatch(r"(.*?)(?:/v(\d+))?", path).groups("1")
    escaped = re.sub("([A-Z])", r"!\1", path).lower()
    next_path = next_path or re.sub("([A-Z])", r"!\1", f"{base}/v{int(major) + 1}").lower()
    answers = {
        f"{GO}/{escaped}/@v/list": "".join(f"{version}\n" for version in releases),
        f"{GO}/{next_path}/@v/list": NOT_FOUND,
    }
    for version in releases:
        mod = (mods or {}).get(version, f"module {path}\n\ngo 1.22\n")
        answers[f"{GO}/{escaped}/@v/{version}.mod"] = mod
    return answers | deps_dev("go", path, releases, **at_deps_dev)


def artifact(name, releases, *, poms=None, year=2026, **at_deps_dev):
    """`poms` holds what is inside `project`, keyed by version."""
    group, artifact_id = name.split(":")
    folder = f"{MAVEN}/{group.replace('.', '/')}/{artifact_id}"
    listed = "".join(f"<version>{version}</version>" for version in releases)
    answers = {
        f"{folder}/maven-metadata.xml": f"<metadata><versioning><versions>{listed}</versions>"
        f"<lastUpdated>{year}0105100000</lastUpdated></versioning></metadata>"
    }
    for version in releases:
        answers[f"{folder}/{version}/{artifact_id}-{version}.pom"] = (
            '<project xmlns="http://maven.apache.org/POM/4.0.0">'
            f"{(poms or {}).get(version, '')}</project>"
        )
    return answers | deps_dev("maven", name, releases, **at_deps_dev)


def registration(name, *pages, details=None, hive=HIVE):
    """Each page is a list of versions. A single one is inline."""
    services = {"resources": [{"@id": f"{hive}/", "@type": "RegistrationsBaseUrl/3.6.0"}]}
    answers, index = {f"{NUGET}/index.json": services}, []
    for number, releases in enumerate(pages):
        entries = [
            {"id": name, "version": v, "licenseExpression": "MIT", **(details or {}).get(v, {})}
            for v in releases
        ]
        url = f"{hive}/{name.lower()}/page/{number}.json"
        bounds = {"@id": url, "lower": releases[0], "upper": releases[-1]}
        answers[url] = bounds | {"items": [{"catalogEntry": entry} for entry in entries]}
        index.append(bounds if len(pages) > 1 else answers[url])
    return answers | {f"{hive}/{name.lower()}/index.json": {"items": index}}


def commit(label):
    return hashlib.sha1(label.encode()).hexdigest()


def advertisement(tags, *, branches=("main",), same=None):
    """Annotated tags, each on the commit of its own name unless `same` gives another's."""
    refs = [f"{commit('main')} HEAD\0multi_ack symref=HEAD:refs/heads/main"]
    refs += [f"{commit(name)} refs/heads/{name}" for name in branches]
    for name in tags:
        refs.append(f"{commit(f'tag {name}')} refs/tags/{name}")
        refs.append(f"{commit((same or {}).get(name, name))} refs/tags/{name}^{{}}")
    packets = "".join(f"{len(ref) + 5:04x}{ref}\n" for ref in refs)
    return f"001e# service=git-upload-pack\n0000{packets}0000"


def on_github(name, tags, *, described=None, **refs):
    repository = {"full_name": name, "archived": False, "license": {"spdx_id": "MIT"}}
    return {
        f"https://github.com/{name}.git/{REFS}": advertisement(tags, **refs),
        f"https://api.github.com/repos/{name}": repository | (described or {}),
    }
