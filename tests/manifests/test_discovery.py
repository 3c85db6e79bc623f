import pytest


def test_ignore_files_are_obeyed_at_every_depth(discover):
    found = discover(
        {
            ".gitignore": "\ufeffbuild/\r\n/top\r\n*-local.txt\r\n[z-a]\r\n!\r\n",
            "api/.gitignore": "!requirements-local.txt\nold/**",
            "build/.gitignore": "!requirements.txt",
            "build/requirements.txt": "built==1",
            "top/requirements.txt": "top==1",
            "requirements-local.txt": "local==1",
            "api/top/requirements.txt": "deeper==1",
            "api/requirements-local.txt": "taken-back==1",
            "api/old/requirements.txt": "old==1",
            "old/requirements.txt": "sibling==1",
            "vendor/requirements.txt": "theirs==1",
        }
    )
    assert found.pins == {"pypi/deeper@1", "pypi/taken-back@1", "pypi/sibling@1"}
    assert found.project.files == [
        ".gitignore",
        "freshness.toml",
        "api/.gitignore",
        "api/requirements-local.txt",
        "api/top/requirements.txt",
        "old/requirements.txt",
    ]


@pytest.mark.parametrize(
    ("rules", "kept"),
    [
        ("*.txt\n!api", []),
        ("api/**\n!api/a.txt", ["api/a.txt"]),
        ("api\n!api/**", []),
        ("*\n!*/\n!b.*", ["api/deep/b.txt"]),
        ("api/*\n!api/deep", ["api/deep/b.txt"]),
    ],
)
def test_a_negation_takes_back_only_what_it_names(discover, rules, kept):
    found = discover({".gitignore": rules, "api/a.txt": "", "api/deep/b.txt": ""})
    assert [name for name in found.project.files if name.startswith("api")] == kept


def test_a_link_cannot_leave_the_project(project, discover):
    project.write("../outside/requirements.txt", "outer==1")
    (project.root / "requirements.txt").symlink_to("../outside/requirements.txt")
    (project.root / "folder").symlink_to("../outside")
    (project.root / "constraints.txt").symlink_to("pins")
    (project.root / "loop").symlink_to("loop")
    found = discover({"pins": "inner==1"}, broken=True)
    assert found.pins == {"pypi/inner@1"}
    assert found.problems == [
        "requirements.txt: a link that leads out of the project, and is not followed"
    ]
    assert "requirements.txt" not in found.project.files


def test_a_manifest_in_a_folder_whose_name_is_not_utf8_is_named_as_unread(discover):
    files = {"caf\udce9/requirements.txt": "wren==1", "requirements.txt": "reedly==1"}
    found = discover(files, broken=True)
    assert (found.pins, len(found.problems)) == ({"pypi/reedly@1"}, 1)


def test_look_alike_names_are_no_manifests(discover):
    found = discover(
        {
            "dockerfile.py": "from os import path",
            "Dockerfile.dockerignore": "*.log",
            "install-compose.yml": "- name: a task",
            "Dockerfile.steps": "RUN true",
            "action.yml": "runner_type: local",
            "bom.json": '[{"part": "resistor"}]',
            "schema.json": '{"examples": [{"bomFormat": "CycloneDX"}]}',
            "Dockerfile.go": "FROM acme/go:1",
        }
    )
    assert (found.pins, found.skipped) == ({"docker/acme/go@1"}, {})


def test_a_named_file_needs_no_usual_name(project, discover):
    project.configure('manifests = ["stack.yml"]')
    assert discover({"stack.yml": "services: {db: {image: acme/db:1}}"}).pins == {
        "docker/acme/db@1"
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "pin"),
    [
        ("go.mod", "module a.example/m\nrequire b.example/n v1.0.0\n", "golang/b.example/n@v1.0.0"),
        ("yarn.lock", '\nwren@^1:\n  version "1.0.0"\n', "npm/wren@1.0.0"),
        ("Dockerfile", "\nfrom\tacme/db:1 \\\n  as db\n", "docker/acme/db@1"),
        ("compose.yaml", "services:\n  db: {image: acme/db:1}\n", "docker/acme/db@1"),
        (".nvmrc", "\nv20.1.0\n", "generic/nodejs@v20.1.0"),
        ("pyproject.toml", '[project]\ndependencies = ["wren==1"]\n', "pypi/wren@1"),
        (
            "x.json",
            '{"bomFormat": "CycloneDX",\n"components": [{"purl": "pkg:gem/wren@1"}]}',
            "gem/wren@1",
        ),
        (
            "pom.xml",
            '<?xml version="1.0" encoding="ISO-8859-1"?><project><name>&oslash;</name><parent>\n'
            "<groupId>g</groupId><artifactId>a</artifactId><version>1</version></parent>"
            "<groupId>ours</groupId></project>",
            "maven/g/a@1",
        ),
    ],
)
def test_as_windows_saves_it(discover, name, text, pin, encoding):
    assert discover({name: text.replace("\n", "\r\n").encode(encoding)}).lines == {pin: 2}


NEEDS_WREN = '{"dependencies": {"wren": "^1"}}'


def test_a_file_that_gives_no_pins_is_listed_unless_a_lockfile_speaks_for_it(discover):
    found = discover(
        {
            "web/package.json": NEEDS_WREN,
            "docs/package.json": "{}",
            "app/build.sbt": 'libraryDependencies += "g" % "a" % "1"',
            "api/requirements.in": "wren",
            "api/requirements.txt": "wren==1.0",
        }
    )
    assert found.skipped == {
        "app/build.sbt": "this kind of file is not read",
    }


def test_a_named_package_json_is_read_too(discover):
    found = discover({"freshness.toml": 'manifests = ["package.json"]', "package.json": NEEDS_WREN})
    assert found.pins == {"npm/wren?range=^1"}


def test_ryes_lockfiles_are_requirements_and_helms_is_not(discover):
    files = {"requirements-dev.lock": "wren==1.0", "chart/requirements.lock": "dependencies: []"}
    found = discover(files)
    assert (found.pins, list(found.skipped)) == ({"pypi/wren@1.0"}, [])


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"compose.yml": "a: 1\na: 2"}, "compose.yml:1: the key"),
        (
            {"compose.yml": "include: [b.yml]", "b.yml": "a: 1\na: 2"},
            "compose.yml: b.yml:1: the key",
        ),
    ],
)
def test_a_fault_names_the_manifest_once_and_the_file_that_it_lies_in(discover, files, problem):
    (found,) = discover(files, broken=True).problems
    assert found.startswith(problem)


def test_what_pip_installed_beside_the_projects_code_is_left_out(discover):
    record = "elm/__init__.py,,\nelm-1.0.dist-info/RECORD,,\n../../bin/elm,,\n"
    files = {f"layer/{name}/requirements.txt": f"{name}-base==1.0" for name in ("elm", "own")}
    found = discover({"layer/elm-1.0.dist-info/RECORD": record, **files})
    assert found.pins == {"pypi/own-base@1.0"}
