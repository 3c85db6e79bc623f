import pytest

WORKFLOW = ".github/workflows/ci.yml"


def test_actions_and_containers(discover):
    text = """
    jobs:
      shared:
        uses: Acme/Flows/.github/workflows/build.yml@main
      test:
        container: acme/base:1
        services:
          db: {image: "ghcr.io/acme/db:2"}
        steps:
          - uses: acme/cache/save@1.10 # a comment
          - uses: ./local
          - uses: docker://acme/lint:3
          - run: "echo uses: not/this@v1"
    """
    action = "runs: {using: composite, steps: [{uses: acme/fetch@v4}]}"
    found = discover({WORKFLOW: text, ".github/actions/a/action.yml": action})
    assert found.lines == {
        "github/acme/flows@main": 3,
        "docker/acme/base@1": 5,
        "docker/acme/db@2?repository_url=ghcr.io": 7,
        "github/acme/cache@1.10": 9,
        "docker/acme/lint@3": 11,
        "github/acme/fetch@v4": 1,
    }
    assert list(found.skipped) == ["./local"]


def test_an_unquoted_version_stays_as_written_with_a_warning(discover):
    text = """
    jobs:
      test:
        strategy:
          matrix:
            python-version: [3.9, 3.10]
            include:
              - python-version: "3.20"
        steps:
          - with:
              python-version: ${{ matrix.python-version }}
    """
    found = discover({WORKFLOW: text})
    assert found.lines == {
        "generic/python@3.9": 5,
        "generic/python@3.10": 5,
        "generic/python@3.20": 7,
    }
    assert found.project.remarks == {
        f"{WORKFLOW}:5": "GitHub reads the unquoted 3.10 as the number 3.1; put it in quotes"
    }


def test_only_the_jobs_that_a_matrix_makes_count(discover):
    text = """
    env: {GO: "1.24"}
    jobs:
      test:
        strategy:
          matrix:
            db: [{name: a, tag: 1}, {name: b, tag: 2}, {name: c, tag: 3}]
            exclude: [{db: {name: c}}]
        container: acme/${{ matrix.db.name }}:${{ matrix.db.tag }}
        steps:
          - with:
              go-version: ${{ env.GO }}
              node-version: ${{ matrix.node || '22' }}
              ruby-version: ${{ inputs.ruby || '3.3' }}
              dotnet-version: |
                8.0.x
                9.0.100
      computed:
        strategy:
          matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
        steps:
          - with: {java-version: "${{ matrix.java || '8' }}"}
    """
    found = discover({WORKFLOW: text})
    assert found.lines == {
        "docker/acme/a@1": 8,
        "docker/acme/b@2": 8,
        "generic/golang@1.24": 1,
        "generic/nodejs@22": 12,
        "generic/dotnet@8.0.x": 15,
        "generic/dotnet@9.0.100": 16,
    }
    assert [name.split()[0] for name in found.skipped] == ["ruby", "java"]


def test_pre_commit(discover):
    text = """
    repos:
      - repo: https://github.com/Acme/Hooks.git
        rev: 1.10
      - {repo: "https://gitlab.com/acme/group/hooks/", rev: v1}
      - {repo: "https://u:secret@git.example/Acme/hooks", rev: v2}
      - {repo: "git@github.com:acme/private", rev: v1}
      - {repo: "http://u:secret@git.example/plain", rev: v1}
      - repo: local
        hooks: [{id: check, additional_dependencies: [wren==1]}]
    """
    found = discover({".pre-commit-config.yaml": text})
    assert found.lines == {
        "github/acme/hooks@1.10": 3,
        "gitlab/acme/group/hooks@v1": 4,
        "repository:https://git.example/Acme/hooks@v2": 5,
    }
    skipped = {"git@github.com:acme/private", "http://git.example/plain", "local", "wren==1"}
    assert set(found.skipped) == skipped


@pytest.mark.parametrize(
    ("name", "text", "pins", "skipped"),
    [
        (".tool-versions", "python 3.12.1\t3.11.7 system # old", "python@3.12.1 python@3.11.7", 1),
        (".tool-versions", "java temurin-21.0.2+13\nkiln ref:v1", "java@temurin-21.0.2+13", 1),
        (".python-version", "3.14t\npypy3.10-7.3.1\n3\n3.x\n>=3.9", "python@3.14t", 4),
        (".nvmrc", "lts/*", "", 1),
        (".nvmrc", "18 || 20", "", 1),
        (".node-version", "24.x", "nodejs@24.x", 0),
        (".ruby-version", "ruby-3.3.0", "ruby@3.3.0", 0),
    ],
)
def test_version_files(discover, name, text, pins, skipped):
    found = discover({name: text})
    assert (found.pins, len(found.skipped)) == ({f"generic/{p}" for p in pins.split()}, skipped)
