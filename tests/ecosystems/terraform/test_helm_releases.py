"""The charts that Terraform's Helm provider installs."""

import pytest

from tests.items.test_fix import BEHIND, applied, reasons, text
from tests.support.project import DAY
from tests.support.upstream import Answer

HTTPS, OCI = "https://charts.example/stable", "oci://registry.example/charts"
LOGIN = "repository_username = var.user\nrepository_password = data.vault.a.token"


def release(chart='"wren"', repository=f'"{HTTPS}"', version='"1.2.0"', more=""):
    given = {"chart": chart, "repository": repository, "version": version}
    lines = "".join(f"  {name} = {value}\n" for name, value in given.items() if value)
    return f'resource "helm_release" "a" {{\n{lines}{more}\n}}\n'


def pin(name="wren@1.2.0", repository=HTTPS):
    return f"helm/{name}?repository_url={repository}"


def kinds(project, files):
    for name, content in files.items():
        project.write(name, content)
    report = project.json("freshness list")
    assert "hunter2" not in str(report)
    assert not [each for each in report["items"] if each["id"].startswith("pkg:helm")]
    return {each["kind"] for each in report["skipped"]}


@pytest.mark.parametrize(
    ("written", "repository"),
    [
        (release(), HTTPS),
        (release(repository=f'"{OCI}/"'), OCI),
        (release('"charts/wren"', '"oci://registry.example"'), OCI),
        (release(f'"{OCI}/wren"', None), OCI),
        (release(f'"{OCI}/wren:1.2.0"', None, None), OCI),
        (release(version="local.v") + 'locals { v = "1.2.0" }', HTTPS),
        (release(version="var.v") + 'variable "v" { default = "1.2.0" }', HTTPS),
        (release(more="repository_username = var.u") + 'variable "u" { default = null }', HTTPS),
        (release().replace('resource "helm_release"', 'data "helm_template"'), HTTPS),
    ],
)
def test_a_release_pins_its_chart(discover, written, repository):
    found = discover({"main.tf": written})
    assert (found.pins, found.skipped) == ({pin(repository=repository)}, {})


@pytest.mark.parametrize("version", ["", "~1.2", ">= 1.0, < 2"])
def test_a_range_or_no_version_is_as_in_a_charts_own_file(discover, version):
    needs = f"dependencies:\n- {{name: wren, version: '{version}', repository: '{HTTPS}'}}"
    alone = discover({"main.tf": release(version=version and f'"{version}"')}).pins
    assert len(alone) == 1
    assert discover({"Chart.yaml": needs}).pins == alone


def test_each_entry_keeps_its_own_repository_and_version(discover):
    table = f"""locals {{
      charts = {{
        wren = {{ from = "{HTTPS}", version = "1.2.0" }}
        lark = {{ from = "{OCI}", version = "3.0.0" }}
        kite = {{ from = "https://closed.example", version = "4.0.0", user = "me" }}
      }}
    }}
    """
    more = "for_each = local.charts\nrepository_username = try(each.value.user, null)"
    found = discover(
        {"main.tf": table + release("each.key", "each.value.from", "each.value.version", more)}
    )
    assert (found.pins, set(found.skipped)) == ({pin(), pin("lark@3.0.0", OCI)}, {"kite"})


def test_a_set_gives_one_chart_for_each_member(discover):
    found = discover({"main.tf": release("each.key", more='for_each = toset(["wren", "lark"])')})
    assert found.pins == {pin(), pin("lark@1.2.0")}


def test_each_call_of_a_module_keeps_its_own_version(discover):
    calls = 'module "a" {\nsource = "./m"\nc = "wren"\n}\n'
    calls += 'module "b" {\nsource = "./m"\nc = "lark"\nv = "3.0.0"\n}\n'
    inputs = 'variable "c" {}\nvariable "v" { default = "1.2.0" }\n'
    found = discover({"main.tf": calls, "m/main.tf": inputs + release("var.c", version="var.v")})
    assert found.pins == {pin(), pin("lark@3.0.0")}


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        (release('"../wren"', None, None), "own"),
        (release('"${path.module}/wren"', None, None), "own"),
        (release('"charts/wren"', None, None), "own"),
        (release(repository='"${path.root}/charts"'), "own"),
        (release('"stable/wren"', None), "unresolved"),
        (release(repository='"stable"'), "unresolved"),
        (release('"https://charts.example/wren-1.2.0.tgz?key=hunter2"', None), "unresolved"),
        (release(f'"{OCI}/wren@sha256:abc"', None, None), "unresolved"),
        (release(chart="module.a.name"), "unresolved"),
        (release(repository="module.a.url"), "unresolved"),
        (release(version="module.a.version"), "unresolved"),
        (release(version="local.v") + "locals { v = local.v }", "unresolved"),
        (release('x ? "wren" : "lark"', f'x ? "{HTTPS}" : "{OCI}"'), "unresolved"),
        (release(more=LOGIN), "private"),
        (release(f'"{OCI}/wren"', None, more=LOGIN), "private"),
        (release(repository='"https://me:hunter2@charts.example"'), "private"),
        (release(repository='"s3://bucket/charts"'), "private"),
    ],
)
def test_some_releases_are_skipped(project, written, kind):
    assert kinds(project, {"main.tf": written, "charts/wren/Chart.yaml": "name: wren"}) == {kind}


@pytest.mark.parametrize(
    "login",
    [
        'registry {\nurl = "oci://registry.example"\npassword = "hunter2"\n}',
        'registries = [{ url = "oci://registry.example/${var.team}", password = "hunter2" }]',
        'dynamic "registry" {\nfor_each = ["oci://registry.example"]\n}',
    ],
)
def test_a_providers_login_holds_in_every_folder(project, login):
    files = {"a.tf": f'provider "helm" {{\n{login}\n}}', "m/b.tf": release(repository=f'"{OCI}"')}
    assert kinds(project, files) == {"private"}


def test_a_login_holds_for_other_files_until_the_chart_is_listed_as_public(project):
    needs = f"dependencies:\n- {{name: wren, version: 1.0.0, repository: '{HTTPS}'}}"
    assert kinds(project, {"main.tf": release(more=LOGIN), "Chart.yaml": needs}) == {"private"}
    project.configure('public = ["pkg:helm/wren"]')
    assert len(project.json("freshness list")["items"]) == 2


def test_a_login_to_public_ecr_or_to_another_host_hides_nothing(discover):
    ecr = "oci://public.ecr.aws/acme"
    provider = f'provider "helm" {{\nregistries = [{{ url = "{ecr}" }}, {{ url = "{OCI}" }}]\n}}'
    files = {
        "a.tf": provider,
        "b.tf": release(repository=f'"{ecr}"', more=LOGIN),
        "c.tf": release(),
    }
    assert discover(files).pins >= {pin(), pin(repository=ecr)}


@pytest.mark.parametrize("chart", ['"./wren"', '"stable/wren"', '"https://a.example/a.tgz"', "a.b"])
def test_a_chart_that_cannot_be_looked_up_leaves_the_run_complete(project, chart):
    project.write("a.tf", release())
    project.write("b.tf", release(chart, None, None))
    assert {each["kind"] for each in project.json("freshness list")["unknowns"]} <= {"remark"}


@pytest.mark.parametrize(("version", "after"), [('"1.2.0"', '"1.3.0"'), ("local.v", "local.v")])
def test_fix_patches_a_version_that_is_written_out(project, version, after):
    rest = 'locals { v = "1.2.0" }\n'
    project.write("main.tf", release(version=version) + rest)
    index = "entries:\n  wren:\n  - version: 1.3.0\n  - version: 1.2.0\n"
    project.replay("freshness check", {f"{HTTPS}/index.yaml": Answer(index)})
    report = applied(project, f"--as-of {DAY} {BEHIND}")
    assert text(project, "main.tf") == release(version=after) + rest
    assert ("not written out" in reasons(report)) == (version == after)


def variable(default):
    return f'variable "v" {{ default = {default} }}\n'


def unit(source='"../../m"', inputs='{ v = "5.0.0" }'):
    return {"live/a/terragrunt.hcl": f"terraform {{\nsource = {source}\n}}\ninputs = {inputs}\n"}


@pytest.mark.parametrize(
    ("version", "default", "files", "expected"),
    [
        ('coalesce(var.v, "1.2.3")', '""', {}, ["1.2.3"]),
        ('coalesce(var.v, "", "1.2.3")', "null", {}, ["1.2.3"]),
        ('coalesce(var.v, "1.2.3")', '"2.0.0"', {}, ["2.0.0"]),
        ('coalesce(var.v, "1.2.3")', "null", {"m/a.tfvars": 'v = "2.0.0"'}, ["1.2.3", "2.0.0"]),
        ('coalesce(data.a.b.c, "1.2.3")', '""', {}, [None]),
        ('var.v != "" ? var.v : "1.2.3"', '""', {}, ["1.2.3"]),
        ("var.v", "null", {"m/terraform.tfvars.json": '{\n"v": "2.0.0"\n}'}, ["2.0.0"]),
        ("var.v", '""', {"m/envs/prod.tfvars": 'v = "2.0.0"'}, ["2.0.0"]),
    ],
)
def test_an_empty_version_gives_way(discover, version, default, files, expected):
    found = discover({"m/main.tf": release(version=version) + variable(default), **files})
    assert found.pins == {pin(f"wren@{each}") for each in expected if each}
    assert bool(found.skipped) == (None in expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"m/a.auto.tfvars.json": '{"a": [1, null], "v": "5.0.0"}'}, ["5.0.0"]),
        ({"m/envs/prod/terraform.tfvars": 'v = "5.0.0"'}, ["0.1.0", "5.0.0"]),
        ({"envs/prod.tfvars": 'v = "5.0.0"'}, [None]),
        ({"envs/prod.tfvars": 'other = "5.0.0"'}, ["0.1.0"]),
        ({"n/a.tf": variable("null"), "n/envs/a.tfvars": 'v = "5.0.0"'}, ["0.1.0"]),
        ({"m/n/a.tf": variable("null"), "m/n/a.tfvars": 'v = "5.0.0"'}, ["0.1.0"]),
        (unit(), ["5.0.0"]),
        (unit('"../..//m"'), ["5.0.0"]),
        ({"m/terragrunt.hcl": 'inputs = { v = "5.0.0" }'}, ["5.0.0"]),
        (unit() | {"m/terraform.tfvars": 'v = "6.0.0"'}, ["6.0.0"]),
        (unit(inputs="{ other = 1 }"), ["0.1.0"]),
        (unit(inputs="{ v = local.v }"), [None]),
        (unit(inputs='merge(local.a, { v = "5.0.0" })'), [None]),
        (unit(inputs='yamldecode(file("a.yaml"))') | {"live/a/a.yaml": "v: 5.0.0"}, [None]),
        (unit(inputs="{}") | {"live/root.hcl": 'inputs = { v = "5.0.0" }'}, [None]),
        (unit('"${get_repo_root()}//m"'), [None]),
        (unit("local.source"), [None]),
        (unit('"${get_repo_root()}//other"'), ["0.1.0"]),
        (unit('"../../n"') | {"n/a.tf": variable("null")}, ["0.1.0"]),
        ({"job.hcl": 'v = "5.0.0"'}, ["0.1.0"]),
        ({"m/terraform.tfvars": 'v = "5.0.0"\na = ['}, [None]),
        ({"m/terraform.tfvars": "other = ["}, ["0.1.0"]),
        ({"m/terraform.tfvars.json": '{"v": "5.0.0", "a": "${"}'}, [None]),
        (unit(inputs="{}") | {"live/root.hcl": 'inputs = { v = "5.0.0"'}, [None]),
        ({"m/override.tf": variable('"5.0.0"')}, ["5.0.0"]),
    ],
)
def test_other_files_set_a_variable_or_put_it_in_doubt(discover, files, expected):
    found = discover({"m/main.tf": release(version="var.v") + variable('"0.1.0"'), **files})
    assert found.pins == {pin(f"wren@{each}") for each in expected if each}
    assert ("wren" in found.skipped) == (None in expected)


@pytest.mark.parametrize("version", [None, '"0.1.0"'])
def test_an_override_file_holds_the_version(project, version):
    project.write("main.tf", release(version=version))
    project.write("override.tf", release(None, None))
    index = "entries:\n  wren:\n  - version: 1.3.0\n  - version: 1.2.0\n"
    project.replay("freshness check", {f"{HTTPS}/index.yaml": Answer(index)})
    applied(project, f"--as-of {DAY} {BEHIND}")
    assert text(project, "main.tf") == release(version=version)
    assert text(project, "override.tf") == release(None, None, '"1.3.0"')
