"""Lambda templates, runner labels, GitLab's pipelines, dev containers and mise."""

import json

import pytest

LAMBDA, RUNNER = "generic/aws-lambda@", "generic/github-actions-runner-images@"
SAM = """\
Parameters:
  Runtime: {Type: String, Default: python3.9}  # a comment
  Minor: {Type: String, Default: 3.10}
  Required: {Type: String}
Mappings:
  By: {Stage: {Runtime: java17}}
Globals:
  Function:
    Runtime: nodejs18.x
Resources:
  F:
    Type: AWS::Serverless::Function
    Properties:
      Role: !GetAtt Role.Arn
      %s
  Canary:
    Type: AWS::Synthetics::Canary
    Properties: {Runtime: nodejs12.x}
"""
SERVERLESS = """\
service: shop
custom: {runtime: python3.12}
provider:
  name: aws
  runtime: ${opt:runtime, 'nodejs20.x'}  # a comment
functions:
  a: {runtime: "${self:custom.runtime}"}
  b: {runtime: "${file(./x.yml):runtime, 'java8'}"}
  c:
resources:
  Resources:
    F: {Type: "AWS::Lambda::Function", Properties: {Runtime: ruby3.3}}
"""
GITLAB = """\
include:
  - local: /ci/*.yml
  - component: gitlab.com/acme/tools/lint@1.2.3  # a comment
  - component: gitlab.com/acme/tools/lint@~latest
  - component: git.acme.example/acme/tools/lint@1.2.3
  - template: Jobs/SAST.gitlab-ci.yml
variables:
  PYTHON: {value: "3.10", description: The version}
default:
  image: python:$PYTHON
plain: {script: [make]}
node:
  extends: .node
  parallel:
    matrix: [{NODE: [20, 22]}]
  services:
    - !reference [.database, services]
    - name: ${CI_DEPENDENCY_PROXY_GROUP_IMAGE_PREFIX}/redis:7
own: {image: {name: "$CI_REGISTRY_IMAGE/ci:$CI_COMMIT_SHA"}}
secret: {image: $FROM_SETTINGS}
child: {trigger: {include: child.yml}}
"""
INCLUDED = {
    "ci/base.yml": """
        .node: {image: "node:${NODE}", variables: {NODE: 12}}
        .database: {services: [postgres:16]}
    """,
    "child.yml": "spec: {inputs: {}}\n---\njob: {image: 'pypy:$PYTHON'}",
}
MISE = """\
[env]
node = "x"
[tools]  # a comment
node = "22"
python = ["3.12", "latest"]
"core:go" = { version = "prefix:1.24" }
"npm:wren" = "1.2.3"
"ubi:acme/secret" = "1.0.0"
[tools.ruby]
version = "3.3.1"
"""
DEVCONTAINER = """\
{ // a comment
  "image": "node:${localEnv:TAG:22}",
  "features": {
    "ghcr.io/acme/features/go:1": {"image": "other"}, /* "ghcr.io/acme/off:1": {} */
    "./local": {},
    "git": "latest",
  },
}
"""
GOOD = {
    "template.yaml": SAM % "Handler: a",
    "serverless.yml": SERVERLESS,
    ".gitlab-ci.yml": "# a comment\nimage: ruby:3.3\n",
    "mise.toml": MISE,
    ".devcontainer.json": DEVCONTAINER,
    "runtime.txt": "# a comment\npython-3.11.4\n",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Handler: a", {"nodejs18.x": 9}),
        ("Runtime: ruby3.3", {"ruby3.3": 15}),
        ("Runtime: !Ref Runtime", {"python3.9": 2}),
        ("Runtime: {Ref: Runtime}", {"python3.9": 2}),
        ("Runtime: !Sub python${Minor}", {"python3.10": 15}),
        ("Runtime: !FindInMap [By, Stage, Runtime]", {"java17": 6}),
        ("Runtime: !If [Old, java8, !Ref AWS::NoValue]", {"java8": 15}),
        ("PackageType: Image", {}),
        ("Runtime: java8\n      Runtime: java21", {"java21": 16}),
    ],
)
def test_sam(discover, line, expected):
    found = discover({"stack.yaml": SAM % line})
    assert (found.lines, found.skipped) == ({LAMBDA + k: n for k, n in expected.items()}, {})


@pytest.mark.parametrize("value", ["!Ref Required", "!ImportValue java8", "!Sub java${Required}"])
def test_a_runtime_that_the_template_does_not_hold(discover, value):
    found = discover({"stack.yaml": SAM % f"Runtime: {value}"})
    assert (found.pins, list(found.skipped)) == (set(), ["the runtime of F"])


def test_cloudformation_as_json(discover):
    function = {"Type": "AWS::Lambda::Function", "Properties": {"Runtime": "go1.x"}}
    text = json.dumps({"Resources": {"F": function}}, indent="\t")
    assert discover({"stack.template": text}).lines == {f"{LAMBDA}go1.x": 6}


def test_a_template_of_a_template_is_not_broken(discover):
    found = discover({"template.yaml": SAM % "{% if x %}\n      Runtime: {{ runtime }}"})
    assert found.skipped == {"template.yaml": "a template of a template"}


def test_serverless(discover):
    found = discover({"serverless.yml": SERVERLESS})
    expected = {"nodejs20.x": 5, "python3.12": 7, "ruby3.3": 12}
    assert found.lines == {LAMBDA + name: line for name, line in expected.items()}
    assert list(found.skipped) == ["the runtime of b"]
    assert not discover({"serverless.yml": SERVERLESS.replace("aws", "google")}).pins


def test_serverless_as_code(discover):
    text = "provider: {\n name: 'aws',\n // runtime: 'nodejs12.x',\n runtime: 'nodejs20.x',\n}"
    assert discover({"serverless.ts": text}).lines == {f"{LAMBDA}nodejs20.x": 4}


@pytest.mark.parametrize(
    ("runs_on", "labels"),
    [
        ("Ubuntu-22.04", {"ubuntu-22.04"}),
        ("[macos-14]", {"macos-14"}),
        ("{labels: windows-2022}", {"windows-2022"}),
        ("${{ matrix.os }}", {"macos-13", "windows-2025"}),
        ("ubuntu-latest", set()),
        ("[ubuntu-20.04, self-hosted]", set()),
        ("{group: big, labels: ubuntu-20.04}", set()),
        ("ubuntu-20.04-16core", set()),
        ("${{ inputs.runner }}", set()),
    ],
)
def test_runner_labels(discover, runs_on, labels):
    matrix = "{os: [macos-13, ubuntu-latest], include: [{os: windows-2025}]}"
    text = f"jobs:\n  a:\n    strategy: {{matrix: {matrix}}}\n    runs-on: {runs_on}\n"
    found = discover({".github/workflows/ci.yml": text})
    assert found.pins == {RUNNER + label for label in labels}
    assert labels or found.skipped


def test_a_bare_version_counts_only_for_an_action_that_is_known(discover):
    steps = [{"uses": f"{a}@v4", "with": {"version": 9}} for a in ("pnpm/action-setup", "a/b")]
    pins = discover(
        {".github/workflows/ci.yml": json.dumps({"jobs": {"a": {"steps": steps}}})}
    ).pins
    assert {pin for pin in pins if pin.startswith("generic")} == {"generic/pnpm@9"}


def test_gitlab(discover):
    found = discover({".gitlab-ci.yml": GITLAB, **INCLUDED})
    images = {"python@3.10": 10, "node@20": 1, "node@22": 1, "postgres@16": 2, "redis@7": 18}
    assert found.lines == {
        "gitlab/acme/tools@1.2.3": 3,
        "docker/library/pypy@3.10": 3,
        **{f"docker/library/{name}": line for name, line in images.items()},
    }
    assert found.skipped == {
        "gitlab.com/acme/tools/lint@~latest": "not pinned to one version",
        "git.acme.example/acme/tools/lint@1.2.3": (
            "a component on a GitLab server other than gitlab.com"
        ),
        "Jobs/SAST.gitlab-ci.yml": "included from outside the repository, and not read",
        "$CI_REGISTRY_IMAGE/ci:$CI_COMMIT_SHA": "an image that is built here",
        "$FROM_SETTINGS": "depends on a value that the file does not hold",
    }


def test_a_pipeline_that_refers_to_itself_ends(discover):
    text = """
        include: .gitlab-ci.yml
        variables: {A: $A$A}
        a: {extends: a, image: $A, services: !reference [a, services]}
        b: {image: !reference [.nowhere, image], trigger: {include: .gitlab-ci.yml}}
    """
    found = discover({".gitlab-ci.yml": text})
    assert (found.pins, set(found.skipped)) == (set(), {"$A", "a", ".nowhere"})


@pytest.mark.parametrize("path", ["gone.yml", "../outside.yml"])
def test_an_include_that_is_not_at_hand_is_named(discover, project, path):
    (project.root.parent / "outside.yml").write_text("a: {image: perl:5}")
    found = discover({".gitlab-ci.yml": f"image: ruby:3.3\ninclude: {path}"}, broken=True)
    assert found.pins == {"docker/library/ruby@3.3"}
    assert found.problems == [f".gitlab-ci.yml:2: {path} is not at hand, and is not read"]


def test_mise(discover):
    found = discover({"mise.toml": MISE})
    tools = {"nodejs@22": 4, "python@3.12": 5, "golang@1.24": 6, "ruby@3.3.1": 9}
    assert found.lines == {"npm/wren@1.2.3": 7, **{f"generic/{k}": n for k, n in tools.items()}}
    assert set(found.skipped) == {"python latest", "ubi:acme/secret"}


def test_a_tool_of_mises_own_plugin_is_not_looked_up(discover):
    found = discover({"mise.toml": '[plugins]\nkiln = "git@a.example:b"\n[tools]\nkiln = "1.0"'})
    assert (found.pins, list(found.skipped)) == (set(), ["kiln"])


def test_a_private_registry_holds_for_mises_packages(discover):
    found = discover({"mise.toml": MISE, ".npmrc": "registry=https://npm.acme.example"})
    assert "npm/wren@1.2.3" not in found.pins


def test_a_dev_container(discover):
    found = discover({".devcontainer.json": DEVCONTAINER})
    feature = "docker/acme/features/go@1?repository_url=ghcr.io"
    assert found.lines == {"docker/library/node@22": 2, feature: 4}
    assert (found.development, set(found.skipped)) == (found.pins, {"./local", "git"})


def test_a_dev_containers_build_arguments_choose_its_image(discover):
    files = {
        ".devcontainer/devcontainer.json": '{"build": {"args": {"V": "3.9"}}}',
        ".devcontainer/Dockerfile": "ARG V\nFROM python:$V",
    }
    assert discover(files).pins == {"docker/library/python@3.9"}


@pytest.mark.parametrize(
    ("text", "pins"),
    [
        ("python-3.11.4", {"generic/python@3.11.4"}),
        ("3.8", {"generic/python@3.8"}),
        ("12 s", set()),
    ],
)
def test_runtime_txt(discover, text, pins):
    assert discover({"runtime.txt": text}).pins == pins


@pytest.mark.parametrize("name", GOOD)
def test_a_byte_order_mark_and_crlf_change_nothing(discover, name):
    clean = discover({name: GOOD[name]}).lines
    saved = b"\xef\xbb\xbf" + GOOD[name].replace("\n", "\r\n").encode()
    assert clean
    assert discover({name: saved}).lines == clean


@pytest.mark.parametrize("name", GOOD)
def test_a_broken_file_is_named_and_leaves_the_others(discover, name):
    found = discover({name: GOOD[name] + "<<<<<<< HEAD\n]\n", ".nvmrc": "20"}, broken=True)
    assert ([each.partition(":")[0] for each in found.problems], found.pins) == (
        [name],
        {"generic/nodejs@20"},
    )
