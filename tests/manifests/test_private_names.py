"""No name that may be private leaves the machine."""

import json

import pytest

from tests.support.project import by_id, unknowns
from tests.support.upstream import NPM, npm

CORP = "https://corp.example/simple"
GO_MOD = "module {}/shop\nrequire (\n{}/auth v1.0.0\ngithub.com/wren/wren v1.0.0\n)"
WREN = "golang/github.com/wren/wren@v1.0.0"


def pom(group, *dependencies):
    listed = "".join(
        f"<dependency><groupId>{each}</groupId><artifactId>a</artifactId><version>1</version>"
        "</dependency>"
        for each in dependencies
    )
    own = f"<groupId>{group}</groupId><artifactId>shop</artifactId><version>1</version>"
    return f"<project>{own}<dependencies>{listed}</dependencies></project>"


def lock(name, address=None):
    entry = {"version": "1.0.0"} | ({"resolved": f"{address}/{name}/-/a.tgz"} if address else {})
    return json.dumps({"lockfileVersion": 3, "packages": {"": {}, f"node_modules/{name}": entry}})


def sbom(purl, own=None):
    subject = {"metadata": {"component": {"name": "shop", "purl": f"pkg:{own}"}}} if own else {}
    return json.dumps(
        {"bomFormat": "CycloneDX", "components": [{"purl": f"pkg:{purl}"}], **subject}
    )


def test_what_one_file_shows_holds_for_every_file(discover):
    found = discover(
        {
            "api/requirements.txt": f"--index-url {CORP}\nCorp_Auth>=1",
            "jobs/requirements.txt": "corp-auth==2\nwren==1",
            "bom.json": sbom("pypi/corp-auth@3"),
        }
    )
    assert found.pins == {"pypi/wren@1"}


@pytest.mark.parametrize(
    ("files", "pins"),
    [
        ({"go.mod": GO_MOD.format("git.corp.example", "git.corp.example")}, {WREN}),
        ({"go.mod": GO_MOD.format("github.com/acme", "git.acme.internal")}, {WREN}),
        (
            {"go.mod": GO_MOD.format("github.com/acme", "github.com/acme")},
            {WREN, "golang/github.com/acme/auth@v1.0.0"},
        ),
        (
            {"pom.xml": pom("com.acme.shop", "com.acme", "com.acme.auth", "com.acmes")},
            {"maven/com.acmes/a@1"},
        ),
        ({"pom.xml": pom("org.wren.samples", "org.wren")}, {"maven/org.wren/a@1"}),
        ({"pom.xml": pom("uk.co.acme", "uk.co.wren")}, {"maven/uk.co.wren/a@1"}),
        ({"go.mod": GO_MOD.format("go.acme.example", "git.acme.example")}, {WREN}),
        ({"build.gradle": "group = 'com.acme'", "bom.json": sbom("maven/com.acme/a@1")}, set()),
        ({"bom.json": sbom("maven/com.acme/a@1", own="maven/com.acme/shop@1")}, set()),
        ({"package.json": '{"name": "@acme/web"}', "package-lock.json": lock("@acme/ui")}, set()),
        (
            {
                "auth/pyproject.toml": '[project]\nname = "auth"\nclassifiers = ["Private :: No"]',
                "requirements.txt": "auth==1\nwren==1",
            },
            {"pypi/wren@1"},
        ),
    ],
)
def test_the_projects_own_names_need_proof(discover, files, pins):
    assert discover(files).pins == pins


def test_public_is_proof_but_not_against_a_file_that_shows_a_name_private(project, discover):
    project.configure('public = ["pkg:maven/com.acme/*", "pkg:pypi/*"]')
    found = discover(
        {
            "pom.xml": pom("com.acme", "com.acme", "com.acme.auth"),
            "a/requirements.txt": f"--extra-index-url {CORP}\nwren==1\ncorp-auth==1",
            "b/requirements.txt": f"--index-url {CORP}\ncorp-auth==1",
        }
    )
    assert found.pins == {"maven/com.acme/a@1", "pypi/wren@1"}


@pytest.mark.parametrize(
    ("option", "is_asked"),
    [
        (f"--extra-index-url {CORP}", False),
        ("--find-links https://corp.example/wheels", False),
        ("--extra-index-url https://download.pytorch.org/whl/cpu", True),
        ("--extra-index-url https://urm.nvidia.com/simple", False),
        ("-i https://mirrors.aliyun.com/pypi/simple/", True),
    ],
)
def test_an_index_beside_the_public_one(discover, option, is_asked):
    assert bool(discover({"requirements.txt": f"{option}\nwren==1"}).pins) == is_asked


@pytest.mark.parametrize(
    ("name", "text", "pins"),
    [
        ("api/Dockerfile", f"FROM scratch\nENV PIP_EXTRA_INDEX_URL={CORP}", {"pypi/wren@1"}),
        (
            "api/Dockerfile",
            f"FROM scratch\nRUN pip install -i {CORP} \\\n -r r.txt",
            {"pypi/wren@1"},
        ),
        ("Makefile", f"all:\n\tpip install -r r.txt --extra-index-url={CORP}", set()),
        (".gitlab-ci.yml", f"variables:\n  UV_INDEX: corp={CORP}", set()),
        (
            ".github/workflows/a.yml",
            "env:\n  PIP_INDEX_URL: ${{ secrets.INDEX }}\njobs: {a: {}}",
            set(),
        ),
        ("build.sh", f"pip config set global.index-url {CORP}", set()),
        ("build.sh", f"OURS={CORP}\npip install --index-url $OURS -r r.txt", set()),
        ("docker/pip.conf", f"[global]\nindex-url = {CORP}", set()),
        (
            "gpu.sh",
            "pip install -r gpu.txt --index-url https://download.pytorch.org/whl/cpu",
            {"pypi/wren@1", "pypi/corp-auth@1"},
        ),
        ("publish.sh", f"pip install -i {CORP} shop", {"pypi/wren@1", "pypi/corp-auth@1"}),
        ("build.sh", f"# export PIP_INDEX_URL={CORP}", {"pypi/wren@1", "pypi/corp-auth@1"}),
    ],
)
def test_an_index_that_only_a_build_names(discover, name, text, pins):
    files = {"api/requirements.txt": "corp-auth==1", "web/requirements.txt": "wren==1"}
    assert discover(files | {name: text}).pins == pins


@pytest.mark.parametrize(
    "line", ["ENV GOPRIVATE=github.com/acme/*", "ENV GOPRIVATE github.com/acme"]
)
def test_goprivate_in_a_build(discover, line):
    go_mod = GO_MOD.format("github.com/acme", "github.com/acme")
    assert discover({"go.mod": go_mod, "Dockerfile": f"FROM scratch\n{line}"}).pins == {WREN}


def test_the_line_that_is_advised_lets_a_team_behind_a_proxy_be_checked(project):
    project.write("package-lock.json", lock("oakpipe", "https://proxy.corp.example/npm"))
    (gap,) = project.json("freshness list")["unknowns"]
    line = gap["reason"].partition("To check it, set ")[2].partition(". To go")[0]
    project.configure(line)
    report = project.replay("freshness check", npm("oakpipe", ["1.0.0"]))
    assert (list(by_id(report)), report["exit"]) == (["pkg:npm/oakpipe@1.0.0"], 0)


@pytest.mark.parametrize(
    ("setting", "signed", "is_sent"),
    [("", False, False), ("", True, True), ('public = ["pkg:npm/@pell/*"]', False, True)],
)
def test_a_scoped_name_leaves_a_declared_index_only_on_proof(project, setting, signed, is_sent):
    project.configure(setting)
    project.write("package-lock.json", lock("@pell/loom", NPM))
    report = project.replay("freshness check", npm("@pell/loom", ["1.0.0"], signed=signed))
    (item,) = report["items"]
    assert (item["check"], report["fetches"]["made"]) == (("ok", 2) if is_sent else ("partial", 1))
    assert ('public = ["pkg:npm/@pell/*"]' in unknowns(item)) != is_sent
    assert "doctor" not in project.run("freshness scan").stdout


def test_a_dry_run_lists_every_host(project):
    project.write("package-lock.json", lock("oakpipe", NPM))
    report = json.loads(project.run("freshness check --dry-run --format json").stdout)
    assert report["hosts"] == [
        "api.deps.dev",
        "api.osv.dev",
        "npm.example",
        "raw.githubusercontent.com",
    ]


UI, AUTH = "npm/%40corp/ui@1.0.0", "pypi/corp-auth@1"
SETUP_NODE = "jobs:\n a:\n  steps:\n  - with:\n     {}\n     {}"
MIRROR = f"<mirror><mirrorOf>*</mirrorOf><url>{CORP}</url></mirror>"


@pytest.mark.parametrize(
    ("purl", "name", "text"),
    [
        (AUTH, "api/requirements.in", f"--index-url {CORP}\ncorp_auth"),
        (AUTH, "api/requirements.txt", f"-r gone.txt\n-i {CORP}\ncorp-auth==1"),
        (AUTH, "api/requirements.txt", f"#    uv pip compile --index-url {CORP}\ncorp-auth==1"),
        (AUTH, "api/Pipfile", f'[[source]]\nurl = "{CORP}"\n[packages]\ncorp-auth = "*"'),
        ("gem/auth@1", "api/Gemfile", f'source "{CORP}" do\n  gem "auth"\nend'),
        (UI, "web/package-lock.json", f"<<<<<<< ours\n{lock('@corp/ui', CORP)}"),
        (UI, "web/.npmrc", f"@corp:registry={CORP}"),
        (UI, "build.sh", f"npm config set @corp:registry {CORP}"),
        (UI, "build.sh", f"export NPM_CONFIG_REGISTRY={CORP}"),
        (UI, ".github/workflows/a.yml", SETUP_NODE.format(f"registry-url: {CORP}", "scope: corp")),
        (UI, ".github/workflows/a.yml", SETUP_NODE.format("scope: corp", f"registry-url: {CORP}")),
        ("golang/corp.example/a@v1.0.0", "build.sh", f"export GOPROXY={CORP},direct"),
        ("nuget/Corp.Auth@1.0.0", "build.sh", f'dotnet nuget add source --name corp "{CORP}"'),
        ("maven/g/a@1", "ci_settings.xml", f"<settings><mirrors>{MIRROR}</mirrors></settings>"),
    ],
)
def test_a_file_that_gives_no_pins_can_still_show_a_name_private(discover, purl, name, text):
    assert discover({"bom.json": sbom(purl)}).pins
    is_broken = text.startswith(("-r gone", "<<<"))
    assert discover({name: text}, broken=is_broken).pins == set()


def test_a_lockfile_clears_the_public_gems_of_a_gemfile_with_a_private_source(discover):
    gemfile = f'gem "wren"\nsource "{CORP}" do\n  gem "auth"\nend'
    locked = (
        "GEM\n  remote: https://rubygems.org/\n  specs:\n    wren (1.0)\n\nDEPENDENCIES\n  wren\n"
    )
    assert discover({"Gemfile": gemfile, "Gemfile.lock": locked}).pins == {"gem/wren@1.0"}


def test_settings_above_the_project_count_up_to_the_repositorys_top(project, discover):
    (project.root.parent / ".git").mkdir()
    (project.root.parent / ".npmrc").write_text(f"@corp:registry={CORP}")
    assert discover({"package-lock.json": lock("@corp/ui")}).pins == set()
