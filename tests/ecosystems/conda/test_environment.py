from itertools import pairwise

import pytest

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.settings import Settings
from policies.versions import conda

ENVIRONMENT = """\
name: birds  # not a package
channels: [pytorch, defaults]
dependencies:
  - python=3.10
  - lark=1.11.0
  # - owl=1
  - wren=11.3
  - pip:
      - dashwick==1.0  # why
      - -r more.txt
      - -e .
      - zelkova>=2
"""


def environment(*specs, channels="[]"):
    return {"environment.yml": f"channels: {channels}\ndependencies:\n- " + "\n- ".join(specs)}


@pytest.mark.parametrize(
    "name", ["environment.yml", "envs/gpu.yaml", "dev-env.yml", "requirements.yml"]
)
@pytest.mark.parametrize("text", [ENVIRONMENT, "\ufeff" + ENVIRONMENT.replace("\n", "\r\n")])
def test_an_environment(discover, name, text):
    more = {"more.txt": "aspen==2.0", "envs/more.txt": "aspen==2.0"}
    assert discover({name: text.encode(), **more}).lines == {
        "generic/python@3.10": 4,
        "conda/lark@1.11.0": 5,
        "conda/wren?range==11.3": 7,
        "pypi/dashwick@1.0": 9,
        "pypi/aspen@2.0": 1,
        "pypi/zelkova?range=>=2": 12,
    }


@pytest.mark.parametrize(
    ("spec", "found"),
    [
        ("Lark", "?range=*"),
        ("lark==1.2", "@1.2"),
        ("lark 1.2", "@1.2"),
        ("lark=1.2=py38_0", "@1.2"),
        ("lark 1.2.3 h1_0", "@1.2.3"),
        ("lark=*=*cuda*", "?range=*"),
        ("lark=1.2.*", "?range==1.2.*"),
        ("lark >= 1.2, <2", "?range=>=1.2,<2"),
        ("lark>=1.2 cuda*", "?range=>=1.2"),
        ("bioconda/linux-64::lark=1.2.3", "@1.2.3"),
        ("lark[version='>=1,<2', build=a*]", "?range=>=1,<2"),
        ("sel(linux): lark=1.2.3", "@1.2.3"),
    ],
)
def test_the_ways_to_write_a_package(discover, spec, found):
    assert discover(environment(spec, "__cuda>=11")).pins == {f"conda/lark{found}"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("dependencies:\n- [lark\n", "environment.yml:3: not valid YAML"),
        ("dependencies: lark", "environment.yml:1: `dependencies` is not a list"),
        ("dependencies:\n- lark\n- =1", "environment.yml:3: '=1' is not a package"),
        ("dependencies:\n- pip:\n  - lark=1", "environment.yml:3: 'lark=1' is not a requirement"),
        ("dependencies:\n- conda: [lark]", "environment.yml:1: `dependencies` may hold only"),
    ],
)
def test_a_broken_file_gives_its_place(discover, text, problem):
    found = discover({"environment.yml": text, ".nvmrc": "22"}, broken=True)
    assert found.problems[0].startswith(problem)
    assert len(found.pins) == 1


def test_other_files_of_such_names_are_left_alone(discover):
    found = discover({"environment.yml": "region: north", "env.yml": "dependencies:\n- lark"})
    assert (found.pins, found.skipped) == (set(), {})


@pytest.mark.parametrize(
    "channel",
    ["https://conda.example/birds", "local", "file:///srv/birds", "{host}/t/s3cret/birds"],
)
def test_a_private_channel_keeps_names_at_home(discover, channel):
    host = ECOSYSTEMS["conda"].index("conda", Settings()).public_addresses()[1]
    channels = f"['{channel.format(host=f'https://{host}')}', conda-forge]"
    found = discover(environment("lark=1.2.3", "conda-forge::wren==1", channels=channels))
    assert found.pins == {"conda/wren@1"}
    assert "may come from another index" in found.skipped["lark"]
    assert "s3cret" not in found.skipped["lark"]


@pytest.mark.parametrize(
    "condarc",
    [
        "channel_alias: https://conda.example",
        "custom_channels: {birds: 'https://conda.example'}",
        "default_channels: ['https://conda.example/main']",
        "channels: ['https://conda.example/owls']",
    ],
)
def test_the_projects_settings_can_make_a_channel_private(discover, condarc):
    found = discover(environment("lark=1.2.3", channels="[birds]") | {".condarc": condarc})
    assert (found.pins, list(found.skipped)) == (set(), ["lark"])


def test_an_alias_makes_a_server_public(project, discover):
    project.configure(indexes='[index_aliases]\nconda = ["https://conda.example"]')
    files = environment("lark=1.2.3", channels="['https://conda.example/conda-forge']")
    assert discover(files).pins == {"conda/lark@1.2.3"}


def test_a_private_index_of_pip_holds_for_pips_packages_alone(discover):
    pip = "pip: ['-i https://corp.example/simple', dashwick==1.0]"
    found = discover(environment("lark=1.2.3", pip))
    assert (found.pins, list(found.skipped)) == ({"conda/lark@1.2.3"}, ["dashwick"])


def test_the_order_of_versions():
    ordered = ["0.9", "1.1dev1", "1.1a1", "1.1.0rc1", "1.1", "1.1.0post1", "1.10", "2024a", "1!0.1"]
    assert all(conda.version(a) < conda.version(b) for a, b in pairwise(ordered))
    assert conda.version("1.1") == conda.version("1.1.0")
    assert [conda.version(v).channel for v in ("1.1.1w", "9b", "2.0b1")] == ["", "", "beta"]


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("=1.1", "1.1 1.1.5"),
        ("1.1.*", "1.1 1.1.5"),
        (">=1.1.5,<2.0a0", "1.1.5 1.10"),
        ("~=1.1", "1.1 1.1.5 1.10"),
        ("!=1.1.*", "1.10 2.0"),
        ("1.1|>=2", "1.1 2.0"),
    ],
)
def test_ranges(text, allowed):
    releases = ["1.1", "1.1.5", "1.10", "2.0"]
    assert list(filter(conda.range_of(text).allows, releases)) == allowed.split()
