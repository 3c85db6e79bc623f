import pytest

from tests.support.upstream import PYPI

CORP = "https://corp.example/simple"


def test_pyproject_pins_with_their_lines(discover):
    found = discover(
        {
            "pyproject.toml": """
            [project]
            name = "Shop"
            keywords = ["wren==2"]
            dependencies = [
                # "Quillfen==1.9.0",
                "Quillfen==1.9.0",
                "reedly>=1.4",
            ]
            optional-dependencies.all = ["shop[zip]==1", 'dashwick==2.7.1; os_name == "nt"']
            [dependency-groups]
            test = [{include-group = "lint"}, "wren==2"]
            """
        }
    )
    assert found.lines == {
        "pypi/quillfen@1.9.0": 6,
        "pypi/reedly?range=>=1.4": 7,
        "pypi/dashwick@2.7.1": 9,
        "pypi/wren@2": 11,
    }
    assert found.development == {"pypi/wren@2"}
    assert found.skipped == {"shop": "workspace member"}


def test_uv_sources_reach_the_members_of_a_workspace(discover):
    found = discover(
        {
            "pyproject.toml": f"""
            [tool.uv.sources]
            core = {{ workspace = true }}
            fork = {{ git = "https://git.example/fork" }}
            Corp_Auth = [{{ index = "corp", marker = "os_name == 'nt'" }}, {{ index = "pypi" }}]
            [[tool.uv.index]]
            name = "corp"
            url = "{CORP}"
            explicit = true
            """,
            "api/pyproject.toml": """
            project.dependencies = ["core==1", "fork==1", "corp-auth==1", "wren==1"]
            """,
        }
    )
    assert (found.pins, set(found.skipped)) == ({"pypi/wren@1"}, {"core", "fork", "corp-auth"})


@pytest.mark.parametrize(
    ("priority", "pins"),
    [("explicit", {"pypi/wren@1.2", "pypi/reedly?range=^1.4"}), ("primary", set())],
)
def test_poetry_tables_and_sources(discover, priority, pins):
    text = f"""
    [tool.poetry.dependencies]
    python = "3.11"
    wren = "1.2"
    reedly = "^1.4"
    inner = {{ version = "1.0", source = "corp" }}
    near = {{ path = "../near" }}
    [[tool.poetry.source]]
    name = "corp"
    url = "{CORP}"
    priority = "{priority}"
    """
    assert discover({"pyproject.toml": text}).pins == pins


def test_a_lockfile_speaks_for_the_files_beside_it(discover):
    found = discover(
        {
            "pyproject.toml": """
            project.dependencies = ["reedly>=1", "inner==1", "unlocked>=1"]
            dependency-groups.test = ["probe"]
            """,
            "requirements.txt": "inner==1",
            "poetry.lock": f"""
            [[package]]
            name = "Reedly"
            version = "1.4"
            dependencies = {{ Shared_Bit = "*" }}
            [[package]]
            name = "probe"
            version = "2"
            dependencies = {{ shared-bit = "*", lens = "*" }}
            [[package]]
            name = "shared.bit"
            version = "3"
            [[package]]
            name = "lens"
            version = "4"
            [[package]]
            name = "inner"
            version = "1"
            source = {{ type = "legacy", url = "{CORP}" }}
            [metadata]
            lock-version = "2.0"
            """,
        }
    )
    assert found.lines == {
        "pypi/unlocked?range=>=1": 1,
        "pypi/reedly@1.4": 2,
        "pypi/probe@2": 6,
        "pypi/shared-bit@3": 10,
        "pypi/lens@4": 13,
    }
    assert found.direct == {"pypi/reedly@1.4", "pypi/probe@2", "pypi/unlocked?range=>=1"}
    assert found.development == {"pypi/probe@2", "pypi/lens@4"}
    assert set(found.skipped) == {"inner"}


def test_uv_lock_tells_development_from_its_graph(discover):
    source = f'source = {{ registry = "{PYPI}/simple" }}'
    text = f"""
    version = 1
    package = [
      {{ name = "shop", source.virtual = ".", dev-dependencies.dev = [{{ name = "probe" }}] }},
      {{ name = "probe", version = "1", {source}, dependencies = [{{ name = "lens" }}] }},
      {{ name = "lens", version = "1", {source} }},
    ]
    """
    found = discover({"uv.lock": text})
    assert (found.direct, found.development) == ({"pypi/probe@1"}, {"pypi/probe@1", "pypi/lens@1"})


def test_pylock_knows_an_index_by_its_files(discover):
    text = f"""
    lock-version = "1.0"
    [[packages]]
    name = "wren"
    version = "1"
    marker = "'test' in dependency_groups"
    wheels = [{{ url = "https://files.pypi.example/packages/ab/wren-1-py3-none-any.whl" }}]
    [[packages]]
    name = "by-file"
    version = "1"
    sdist = {{ url = "{PYPI}/private/packages/ab/by_file-1.tar.gz" }}
    [[packages]]
    name = "by-index"
    version = "1"
    index = "{CORP}"
    [[packages]]
    name = "shop"
    directory = {{ path = "." }}
    """
    found = discover({"pylock.dev.toml": text})
    assert (found.lines, found.development) == ({"pypi/wren@1": 3}, {"pypi/wren@1"})
    assert set(found.skipped) == {"by-file", "by-index", "shop"}


def test_pipfile_lock(discover):
    sources = [{"name": "pypi", "url": f"{PYPI}/simple"}, {"name": "corp", "url": CORP}]
    lock = {
        "_meta": {"pipfile-spec": 6, "sources": sources},
        "default": {
            "Wren": {"version": "==1", "index": "pypi"},
            "inner": {"version": "==1", "index": "corp"},
            "fork": {"version": "==1", "git": "https://git.example/fork"},
        },
        "develop": {"lens": {"version": "==2"}},
    }
    found = discover({"Pipfile.lock": lock, "Pipfile": 'packages.wren = "*"'})
    assert (found.direct, found.development) == ({"pypi/wren@1"}, {"pypi/lens@2"})
    assert set(found.skipped) == {"inner", "fork"}


def test_a_compiled_file_says_what_is_direct(discover):
    text = """
    lens==1  # via wren
    probe==1 \\
        --hash=sha256:ab
        # via
        #   -c constraints.in
        #   wren
    reedly==1
        # via shop (pyproject.toml)
    wren==1
        # via
        #   -r requirements.in
        #   reedly
    """
    assert discover({"requirements.txt": text}).direct == {"pypi/reedly@1", "pypi/wren@1"}


LOCKED_PRIVATELY = """
version = 1
[[package]]
name = "wren"
version = "1.0"
source = { registry = "https://corp.example/simple" }
"""


@pytest.mark.parametrize(
    ("before", "after", "others"),
    [
        ("", "", {"uv.lock": LOCKED_PRIVATELY}),
        ("-f wheels\n", "", {"requirements/wheels/Wren-1.0-py3-none-any.whl": ""}),
        ("--find-links=./dist\n", "", {"dist/wren-1.0.tar.gz": ""}),
        ("", "\n    # via -r a.in\n    # from https://corp.example/simple", {}),
    ],
    ids=["a lockfile above", "a wheel", "an archive", "an annotation"],
)
def test_one_requirement_that_is_not_public_is_skipped(discover, before, after, others):
    found = discover({"requirements/prod.txt": f"{before}wren==1.0{after}\nreedly==2.0", **others})
    assert (found.pins, set(found.skipped)) == ({"pypi/reedly@2.0"}, {"wren"})


def test_a_projects_own_pip_conf_names_its_index(discover):
    settings = "[global]\nindex-url = https://corp.example/simple"
    found = discover({"pip.conf": settings, "api/requirements.txt": "wren==1.0"})
    assert (found.pins, "corp.example" in found.skipped["wren"]) == (set(), True)


def test_an_option_with_an_address_is_no_entry(discover):
    found = discover({"requirements.txt": "--index-url=https://corp.example/simple\nwren==1.0"})
    assert set(found.skipped) == {"wren"}


@pytest.mark.parametrize(
    ("variable", "named", "file", "settings"),
    [
        ("VIRTUAL_ENV", ".venv", ".venv/pip.conf", "[global]\nindex-url = https://corp.example"),
        ("UV_CONFIG_FILE", "ci.toml", "ci.toml", '[[index]]\nurl = "https://corp.example"'),
    ],
)
def test_settings_that_a_variable_points_to_name_the_index(
    discover, project, monkeypatch, variable, named, file, settings
):
    monkeypatch.delenv("PIP_CONFIG_FILE")
    monkeypatch.setenv(variable, str(project.root / named))
    found = discover({file: settings, "requirements.txt": "wren==1.0"})
    assert not found.pins
    assert "(corp.example, named by" in found.skipped["wren"]
