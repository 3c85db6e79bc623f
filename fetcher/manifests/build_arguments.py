"""The images that a compose service or a workflow's step chooses through build arguments."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fetcher.manifests.base import Project
from fetcher.manifests.dockerfile import built_with, expand
from fetcher.manifests.syntax.located_yaml import Table, Text
from fetcher.manifests.workflow_values import Combination, Env, evaluate

Chosen = tuple[str, str | None, int]  # as written, with its variables filled in, and the line

_DOCKER_BUILD = re.compile(r"\b(?:docker|podman)(?: buildx)? build\s[^\n;&|]*")
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?}}")


def of_service(
    build: Table, values: Mapping[str, str | None], folder: Path, project: Project
) -> Iterator[Chosen]:
    given = build.get("args")
    if isinstance(given, list):
        given = dict(str(each).partition("=")[::2] for each in given)
    if isinstance(given, dict):
        arguments = {
            name: expand(str(value), values) if value else values[name]
            for name, value in given.items()
            if value or name in values
        }
        path = folder / str(build.get("context", ".")) / str(build.get("dockerfile", "Dockerfile"))
        for written, reference in built_with(arguments, path, project):
            yield written, reference, build.key_lines.get("args", 1)


def of_step(
    inputs: Mapping[str, Any], script: Any, jobs: list[Combination], env: Env, project: Project
) -> Iterator[Chosen]:
    """A step builds with the inputs of Docker's action, or with `docker build` in its script."""
    listed = inputs.get("build-args")
    given = listed or script
    if not isinstance(given, Text) or not (listed or "--build-arg" in given):
        return
    path = inputs.get("file") or f"{inputs.get('context', '.')}/Dockerfile"
    builds: dict[tuple[str, tuple[str, ...]], None] = {}
    for job in jobs:
        text = _filled(given, job, env)
        if listed:
            builds[_filled(str(path), job, env), tuple(text.split("\n"))] = None
        else:
            commands = _DOCKER_BUILD.findall(text.replace("\\\n", " "))
            builds |= dict.fromkeys(map(_of_command, commands))
    for name, assignments in builds:
        pairs = (re.sub("[\"']", "", each).strip().partition("=") for each in assignments)
        arguments = {key: expand(value, {}) for key, _, value in pairs if value}
        for written, reference in built_with(arguments, project.root / name, project):
            yield written, reference, given.line


def _filled(text: str, job: Combination, env: Env) -> str:
    """What has no value here, such as a secret, becomes a variable that nothing sets."""
    return _EXPRESSION.sub(lambda found: evaluate(found[0], job, env) or "$_", text)


def _of_command(command: str) -> tuple[str, tuple[str, ...]]:
    named = re.search(r"\s(?:-f|--file)[= ]+(\S+)", command)
    path = named[1] if named else f"{command.split()[-1]}/Dockerfile"
    return path.strip("\"'"), tuple(re.findall(r"--build-arg[= ]+(\S+)", command))
