"""The two registries, and version constraints."""

import pytest

from fetcher.ecosystems.terraform import constraints
from tests.support.upstream import LOGIN_PAGE, Answer

PROVIDER = "https://registry.terraform.io/v1/providers/acme/kiln/versions"
VERSIONS = [{"version": each} for each in ("1.10.0", "2.0.0", "1.2.0", "3.0.0-beta1")]


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("~> 1.2", "1.10.0", "2.0.0"),
        ("~> 1.2.0", "1.2.9", "1.3.0"),
        ("~>1", "1.9.0", "2.0.0"),
        (">= 1.2, != 1.4.0, <2", "1.4.1", "1.4.0"),
        (">= 1", "9.0.0", "9.1.0-rc1"),
    ],
)
def test_constraints(text, allowed, refused):
    wanted = constraints.parse(text)
    assert (wanted.allows(allowed), wanted.allows(refused)) == (True, False)


def test_a_range_that_shuts_out_the_latest_is_behind(project):
    entry = 'kiln = { source = "acme/kiln", version = "~> 1.2" }'
    project.write("v.tf", f"terraform {{\nrequired_providers {{\n{entry}\n}}\n}}")
    item = project.check({PROVIDER: {"versions": VERSIONS, "warnings": None}})
    assert (item["resolved"], item["latest"], item["check"]) == ("1.10.0", "2.0.0", "ok")
    assert item["flags"] == ["newer_upstream_version"]


@pytest.mark.parametrize(
    ("warning", "action"),
    [
        ("From 0.13 on, this provider has moved to oven/kiln. Update your source.", "replace"),
        ("This provider is archived.", "ask_owner"),
        ("The old signing key is deprecated.", "none"),
    ],
)
def test_only_a_warning_of_the_providers_end_is_a_notice(check_pin, warning, action):
    answer = {"versions": VERSIONS, "warnings": [warning]}
    item = check_pin("pkg:terraform/acme/kiln", "2.0.0", {PROVIDER: answer})
    assert (item["action"], item["check"]) == (action, "ok")


@pytest.mark.parametrize(("pin", "is_deprecated"), [("1.0.0", True), ("2.0.0", False)])
def test_a_modules_release_may_be_deprecated(check_pin, pin, is_deprecated):
    versions = [{"version": "1.0.0", "deprecation": {"reason": "Leaks"}}, {"version": "v2.0.0"}]
    url = "https://registry.opentofu.org/v1/modules/acme/net/aws/versions"
    item = check_pin("pkg:opentofu/acme/net/aws", pin, {url: {"modules": [{"versions": versions}]}})
    assert ("deprecated_upstream" in item["flags"], item["check"]) == (is_deprecated, "ok")


@pytest.mark.parametrize(
    "answer",
    [
        LOGIN_PAGE,
        Answer(status=404),
        {"errors": ["Not Found"]},
        {"versions": []},
        {"versions": [], "warnings": ["Slow down"]},
        {"versions": [{"version": "0.9.0"}]},
    ],
)
def test_an_answer_without_the_pin_is_neither_fine_nor_deprecated(check_pin, answer):
    item = check_pin("pkg:terraform/acme/kiln", "2.0.0", {PROVIDER: answer})
    assert (item["check"] == "ok", item["notices"]) == (False, [])
