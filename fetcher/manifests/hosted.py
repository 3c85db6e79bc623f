"""What a cloud runs for the project: AWS Lambda's runtimes and GitHub's runner images."""

import re

from fetcher.manifests.found import Found, skip
from policies.items.coverage import Reason
from policies.items.item import Item, Place, purl

_LAMBDA = re.compile(r"(?:nodejs|python|java|dotnet(?:core)?|ruby|go|provided)(?:[\d.][\w.-]*)?")
_RUNNER = re.compile(
    r"ubuntu-\d\d\.\d\d(?:-arm)?|windows-\d+(?:-arm|-vs\d+)?|macos-[\d.]+(?:-x?large|-intel)?"
)
_FLOATS = re.compile(r"(?:ubuntu|windows|macos)-latest(?:-x?large)?|ubuntu-slim")

OWN_RUNNER = Reason("own", "a runner that is not one of GitHub's standard ones")


def lambda_runtime(name: str, place: Place) -> Found:
    if _LAMBDA.fullmatch(name):
        return _hosted("aws-lambda", name, place)
    return skip(name, Reason("unresolved", "not the name of an AWS Lambda runtime"), place)


def runner(label: str, place: Place) -> Found:
    if _RUNNER.fullmatch(label := label.strip().lower()):
        return _hosted("github-actions-runner-images", label, place)
    if _FLOATS.fullmatch(label):
        return skip(label, Reason("unresolved", "a runner label that GitHub keeps current"), place)
    return skip(label, OWN_RUNNER, place)


def _hosted(product: str, version: str, place: Place) -> Item:
    """`product` is endoflife.date's name."""
    identity = purl("generic", product)
    return Item(
        kind="tool", identity=identity, pinned_version=version, used_in=(place,), from_manifest=True
    )
