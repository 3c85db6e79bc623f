"""Terraform's files: providers, modules, the lock file and Lambda runtimes."""

import pytest

VERSIONS = """\
terraform {
  required_version = "~> 1.9.2"
  required_providers {
    aws = {
      source                = "HashiCorp/aws" # a comment
      version               = "~> 5.0"
      configuration_aliases = [aws.east]
    }
    // gone = { source = "acme/gone" }
    kiln   = { source = "registry.terraform.io/acme/kiln", version = "= 1.2" }
    random = "3.1.0"
    /* bare */ tls = {}
    inhouse = "~> 1.0"
  }
}
provider "aws" {}
provider "google" { version = ">= 4" }
"""
LOCK = 'provider "{}/hashicorp/aws" {{\n  version = "5.3.0"\n  hashes = [\n    "h1:x=",\n  ]\n}}\n'


def function(runtime, more=""):
    return f'resource "aws_lambda_function" "f" {{\n  runtime = {runtime}\n  {more}\n}}\n'


def runtimes(found):
    return {pin.removeprefix("generic/aws-lambda@") for pin in found.pins if "aws-lambda" in pin}


@pytest.mark.parametrize(
    "saved", [VERSIONS, b"\xef\xbb\xbf" + VERSIONS.replace("\n", "\r\n").encode(), VERSIONS.strip()]
)
def test_providers(discover, saved):
    found = discover({"versions.tf": saved})
    assert found.lines == {
        "generic/terraform@1.9": 2,
        "terraform/hashicorp/aws?range=~> 5.0": 4,
        "terraform/acme/kiln@1.2.0": 10,
        "terraform/hashicorp/random@3.1.0": 11,
        "terraform/hashicorp/tls?range=*": 12,
        "terraform/hashicorp/google?range=>= 4": 17,
    }
    assert found.skipped == {"inhouse": "a provider with no `source`"}


@pytest.mark.parametrize(
    ("host", "tool"),
    [("registry.terraform.io", "terraform"), ("registry.opentofu.org", "opentofu")],
)
def test_the_lock_file_settles_a_range_and_shows_the_registry(discover, host, tool):
    pins = discover({"versions.tf": VERSIONS, ".terraform.lock.hcl": LOCK.format(host)}).pins
    assert {pin for pin in pins if "/aws" in pin} == {f"{tool}/hashicorp/aws@5.3.0"}
    assert f"{tool}/hashicorp/random@3.1.0" in pins


@pytest.mark.parametrize(
    ("source", "version", "pin"),
    [
        ("acme/net/aws", "5.0.0", "terraform/acme/net/aws@5.0.0"),
        ("acme/net/aws//modules/dns", "~> 5", "terraform/acme/net/aws?range=~> 5"),
        ("registry.opentofu.org/acme/net/aws", "", "opentofu/acme/net/aws?range=*"),
        ("github.com/acme/net?ref=v1.2.0", "", "github/acme/net@v1.2.0"),
        ("github.com/acme/net/dns?ref=v1.2.0", "", "github/acme/net@v1.2.0"),
        ("git::https://gitlab.com/a/b/net.git//dns?depth=1&ref=v1", "", "gitlab/a/b/net@v1"),
    ],
)
def test_modules(discover, source, version, pin):
    wanted = f'version = "{version}"' if version else ""
    assert discover({"a.tf": f'module "m" {{\nsource = "{source}"\n{wanted}\n}}'}).pins == {pin}


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("./modules/net/aws", "own"),
        ("app.terraform.io/acme/net/aws", "private"),
        ("git@github.com:acme/net.git?ref=v1", "private"),
        ("git::ssh://git@github.com/acme/net.git//dns?ref=v1", "private"),
        ("git::https://ci:secret@github.com/acme/net.git?ref=v1", "private"),
        ("git::https://git.corp.internal/net.git?ref=v1", "private"),
        ("github.com/acme/net", "unresolved"),
        ("s3::https://bucket.example/net.zip?key=secret", "unresolved"),
        ("git::https://github.com/acme/net.git?ref=${var.ref}", "unresolved"),
    ],
)
def test_modules_that_are_not_looked_up(project, source, kind):
    project.write("main.tf", f'module "m" {{ source = "{source}" }}')
    report = project.json("freshness list")
    assert (report["items"], [each["kind"] for each in report["skipped"]]) == ([], [kind])
    assert "secret" not in str(report)


def test_a_name_in_a_private_registry_is_private_in_every_file(discover):
    wanted = 'terraform {\n required_providers {\n aws = { source = "hashicorp/aws" }\n}\n}'
    found = discover({"a/.terraform.lock.hcl": LOCK.format("tf.acme.example"), "b/v.tf": wanted})
    assert not found.pins
    assert "tf.acme.example" in found.skipped["hashicorp/aws"]


def test_terragrunt(discover):
    text = 'terraform {\n  source = "tfr:///acme/net/aws//dns?version=5.0.0"\n}'
    assert discover({"terragrunt.hcl": text}).lines == {"terraform/acme/net/aws@5.0.0": 2}


@pytest.mark.parametrize("broken", ["a = 1\nb = = 2\n", "a = 1\n<<<<<<< HEAD\nb = 2\n"])
def test_a_broken_file_gives_its_place_and_leaves_the_others(discover, broken):
    found = discover({"bad.tf": broken, "good.tf": function('"ruby3.3"')}, broken=True)
    assert (found.problems, runtimes(found)) == (["bad.tf:2: not valid HCL"], {"ruby3.3"})


def test_a_gap_that_would_stall_the_parser_is_refused(discover):
    found = discover({"bad.tf": "a = 1" + "\n" * 40_000, "good.tf": "\n" * 400}, broken=True)
    assert found.problems == ["bad.tf:1: over 500 characters of blank lines follow; remove them"]


def test_rarer_syntax_is_no_error(discover):
    text = """
        locals {
          a = provider::aws::arn_parse("x")
          b = [for k, v in var.m : "${k}%{if v}!%{endif}" if v != null]
          c = <<-EOT
            runtime = "nodejs12.x" ${join(",", aws_x.y[*].id)} $${z}
          EOT
          größe = { (var.k) = -1, "x" : merge(local.l...) }
        }
    """
    assert not discover({"a.tf": text, "empty.tf": "", "note.tf": "# later"}).pins


DECLARED = """
variable "plain" { default = "python3.9" }
variable "required" {}
variable "off" { default = false }
variable "typed" { type = object({ runtime = optional(string, "java17") }) }
locals {
  minor = "3.12"
  all   = { a = { runtime = "ruby3.2" }, b = { runtime = "ruby3.3" } }
  loop  = local.loop
}
"""


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("var.plain", {"python3.9"}),
        ('"${var.plain}"', {"python3.9"}),
        ('"python${local.minor}"', {"python3.12"}),
        ("var.typed.runtime", {"java17"}),
        ('local.all["a"].runtime', {"ruby3.2"}),
        ("each.value.runtime", {"ruby3.2", "ruby3.3"}),
        ('lookup(local.all.a, "other", "go1.x")', {"go1.x"}),
        ('coalesce(null, var.plain, "go1.x")', {"python3.9"}),
        ('merge(local.all.a, { runtime = "java21" }).runtime', {"java21"}),
        ('var.off ? "java8" : "java21"', {"java21"}),
        ('var.required ? "java8" : null', {"java8"}),
        ("var.required", set()),
        ("local.loop", set()),
        ("data.x.y.runtime", set()),
        ('"python${var.required}"', set()),
    ],
)
def test_a_lambda_runtime_is_followed_to_its_value(discover, written, expected):
    found = discover({"main.tf": function(written, "for_each = local.all"), "v.tf": DECLARED})
    assert (runtimes(found), bool(found.skipped)) == (expected, not expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.tf": 'module "m" { source = "./m" }'}, {"python3.9"}),
        ({"main.tf": 'module "m" {\nsource = "./m"\nplain = "python3.13"\n}'}, {"python3.13"}),
        ({"m/terraform.tfvars": 'plain = "python3.13"'}, {"python3.13"}),
        ({"m/prod.tfvars": 'plain = "python3.13"'}, {"python3.9", "python3.13"}),
    ],
)
def test_a_default_that_is_always_overridden_does_not_count(discover, files, expected):
    assert runtimes(discover({"m/main.tf": function("var.plain") + DECLARED, **files})) == expected


def test_only_aws_has_lambda_runtimes(discover):
    call = 'module "m" {{\nsource = "acme/{}"\nruntime = "{}"\n}}\n'
    text = call.format("lambda/aws", "java21") + call.format("function/google", "java11")
    text += 'resource "google_cloudfunctions_function" "f" { runtime = "java17" }'
    assert runtimes(discover({"main.tf": text})) == {"java21"}


def test_a_runtime_does_not_stand_in_for_private_modules(project):
    function = 'resource "aws_lambda_function" "f" {\n  runtime = "python3.13"\n}\n'
    module = 'module "m" {\n  source = "tf.corp.example/a/b/aws"\n  version = "1.0.0"\n}\n'
    project.write("a/main.tf", function + module)
    project.write("b/main.tf", function)
    unknowns = project.json("freshness list")["unknowns"]
    assert [each["item"] for each in unknowns if each["kind"] == "not_covered"] == ["a/main.tf"]


def configuration(version, runtime, source=""):
    return f"""
    terraform {{
      required_version = "{version}"
      required_providers {{
        aws = "{version}"
      }}
    }}
    provider "google" {{ version = "{version}" }}
    module "m" {{
      {source}
      version = "{version}"
    }}
    locals {{ runtime = "{runtime}" }}
    """ + function(f'"{runtime}"')


@pytest.mark.parametrize(
    ("name", "versions", "expected"),
    [
        ("override.tf", {"2.0.0"}, {"java21"}),
        ("a_override.tofu", {"2.0.0"}, {"java21"}),
        ("nooverride.tf", {"1.0.0", "2.0.0"}, {"java8", "java21"}),
        ("other/override.tf", {"1.0.0", "2.0.0"}, {"java8", "java21"}),
    ],
)
def test_an_override_file_replaces_arguments(discover, name, versions, expected):
    main = configuration("1.0.0", "java8", 'source = "acme/net/aws"')
    main += function("local.runtime").replace('"f"', '"g"')
    found = discover({"main.tf": main, name: configuration("2.0.0", "java21")})
    others = [pin for pin in found.pins if "aws-lambda" not in pin]
    assert ({pin.rpartition("@")[2] for pin in others}, runtimes(found)) == (versions, expected)
    assert f"terraform/acme/net/aws@{min(versions)}" in others


def test_the_last_override_wins_and_leaves_the_rest(discover):
    main = function('"java8"') + function('"ruby3.3"').replace('"f"', '"g"')
    files = {"a_override.tf": function('"java17"'), "b_override.tf": function('"java21"')}
    files["override.tf"] = 'resource "aws_lambda_function" "g" { timeout = 3 }'
    assert runtimes(discover({"main.tf": main, **files})) == {"java21", "ruby3.3"}
