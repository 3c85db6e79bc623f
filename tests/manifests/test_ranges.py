"""Manifests that no lockfile speaks for."""

import pytest

CORP = "https://corp.example/index"
OWN, PATH, GIT = "workspace member", "comes from a path", "comes from git"
UNRESOLVED = "depends on a value that the file does not hold"
SAMPLES = {
    "requirements.txt": ("# needs\nWren >= 1, <2  # why\n", "pypi/wren?range=>=1,<2"),
    "requirements.in": ("# needs\nwren\n", "pypi/wren?range=*"),
    "setup.cfg": ("[options]\ninstall_requires = wren>=1 # why\n", "pypi/wren?range=>=1"),
    "setup.py": ("# needs\nsetup(install_requires=['wren>=1'])\n", "pypi/wren?range=>=1"),
    "package.json": ('{"dependencies":\n{"wren": "^1"}}\n', "npm/wren?range=^1"),
    "Cargo.toml": ('[dependencies] # why\nwren = "1.2.3"\n', "cargo/wren?range=1.2.3"),
    "Gemfile": ("# it's needed\ngem 'wren', '~> 1' # why\n", "gem/wren?range=~> 1"),
    "composer.json": ('{"require":\n{"fen\\/wren": "^1"}}\n', "composer/fen/wren?range=^1"),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_as_windows_saves_it(discover, name, encoding):
    text, found = SAMPLES[name]
    assert discover({name: text.replace("\n", "\r\n").encode(encoding)}).lines == {found: 2}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.cfg", "[options]\ninstall_requires\n"),
        ("setup.py", "#\nsetup(install_requires=['wren'"),
        ("package.json", '{"dependencies": {"wren":\n}}'),
        ("Cargo.toml", "[dependencies]\nwren = \n"),
        ("Gemfile", "#\ngroup :test do\n  gem 'wren'\n"),
        ("Gemfile", "gem 'wren'\nend\n"),
        ("Gemfile", "#\ngem 'wren\n"),
        ("Gemfile", "#\n<<<<<<< HEAD\ngem 'wren'\n"),
        ("composer.json", '{"require": {"fen/wren":\n}}'),
    ],
)
def test_a_broken_file_gives_its_place_and_leaves_the_others(discover, name, text):
    found = discover({name: text, "api/requirements.txt": "reedly"}, broken=True)
    assert (found.pins, len(found.problems)) == ({"pypi/reedly?range=*"}, 1)
    assert found.problems[0].startswith(f"{name}:2") or "line 2" in found.problems[0]


def test_setup_cfg(discover):
    text = """
    [metadata]
    name = Shop
    [options]
    install_requires =
        # a comment
        wren>=1; python_version < "3.12"
        reedly==2
    tests_require = probe; lens<3
    [options.extras_require]
    all = shop[zip]
    zip = file: zip.txt
    """
    found = discover({"setup.cfg": text, "zip.txt": "zipper~=1.1", "a/setup.cfg": "[flake8]\nx"})
    assert found.lines == {
        "pypi/wren?range=>=1": 6,
        "pypi/reedly@2": 7,
        "pypi/probe?range=*": 8,
        "pypi/lens?range=<3": 8,
        "pypi/zipper?range=~=1.1": 1,
    }
    assert found.development == {"pypi/probe?range=*", "pypi/lens?range=<3"}
    assert found.skipped == {"shop": OWN}


def test_setup_py_says_when_code_computes_a_list(discover):
    start = "BASE = ['wren>=1']\n"
    call = "setup(install_requires=BASE + ['reedly==2'], extras_require={'a': ['lens']})"
    found = discover({"setup.py": start + call})
    assert found.lines == {"pypi/wren?range=>=1": 1, "pypi/reedly@2": 2, "pypi/lens?range=*": 2}
    assert found.skipped == {}
    found = discover({"setup.py": f"{start}BASE.append(more())\n{call}"})
    assert "computed by code" in found.skipped["setup.py"]


def test_a_pin_beside_a_range_wins_if_it_fits(discover):
    found = discover(
        {
            "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["wren>=1", "reedly<2"]',
            "requirements/prod.txt": "wren==1.5\nreedly==3",
            "examples/requirements.txt": "wren>=1.2\nshop",
        }
    )
    pins = {"pypi/wren@1.5", "pypi/reedly@3"}
    assert found.pins == {*pins, "pypi/reedly?range=<2", "pypi/wren?range=>=1.2"}
    assert found.skipped == {"shop": "the project's own package"}


def test_a_workspaces_lockfile_speaks_only_for_its_members(discover):
    lock = """
    version = 1
    [[package]]
    name = "api"
    version = "0"
    source = { editable = "libs/api" }
    [[package]]
    name = "wren"
    version = "1.5"
    source = { registry = "https://pypi.example/simple" }
    """
    files = {
        "uv.lock": lock,
        "libs/api/pyproject.toml": 'project.dependencies = ["wren>=1"]',
        "tools/pyproject.toml": 'project.dependencies = ["wren>=1.1"]',
    }
    assert discover(files).pins == {"pypi/wren@1.5", "pypi/wren?range=>=1.1"}


def test_a_folder_that_is_called_after_a_locked_package_is_no_member(discover):
    packages = {"": {"dependencies": {"wren": "^2"}}, "node_modules/wren": {"version": "2.0.0"}}
    files = {
        "package-lock.json": {"lockfileVersion": 3, "packages": packages},
        "wren/package.json": {"dependencies": {"wren": "^1"}},
    }
    assert discover(files).pins == {"npm/wren@2.0.0", "npm/wren?range=^1"}


def test_package_json(discover):
    member = {
        "name": "web",
        "dependencies": {
            "exact": "1.2.3",
            "any": "",
            "alias": "npm:@fen/real@~2",
            "shared": "catalog:",
            "kit": "*",
            "linked": "workspace:^",
            "near": "file:../near",
            "fork": "fen/fork#main",
            "tagged": "next",
        },
        "devDependencies": {"host": "^2"},
        "peerDependencies": {"host": ">=1", "peer": "^3", "maybe": "^1"},
        "peerDependenciesMeta": {"maybe": {"optional": True}},
    }
    found = discover(
        {
            "pnpm-workspace.yaml": "packages: ['apps/*']\ncatalog:\n  shared: ^4.1.0",
            "apps/kit/package.json": {"name": "kit"},
            "apps/web/package.json": member,
        }
    )
    ranges = ("any?range=*", "@fen/real?range=~2", "shared?range=^4.1.0", "peer?range=^3")
    assert found.pins == {f"npm/{each}" for each in (*ranges, "host?range=^2", "exact@1.2.3")}
    assert found.development == {"npm/host?range=^2"}
    unread = "not a version or a range that can be read"
    assert found.skipped == {"kit": OWN, "linked": OWN, "near": PATH, "fork": GIT, "tagged": unread}


def test_a_cargo_workspace(discover):
    root = """
    [workspace.dependencies]
    shared = { version = "0.4", features = ["a"] }
    unused = "1"
    kit = { path = "kit", version = "1" }
    [patch.crates-io]
    fork = { git = "https://git.example/fork" }
    """
    member = """
    [dependencies]
    shared.workspace = true
    kit = { workspace = true }
    lost = { workspace = true }
    fork = "1"
    short = { package = "long-name", version = "=1.2.3" }
    [target.'cfg(unix)'.dev-dependencies.probe]
    version = "2"
    """
    found = discover({"Cargo.toml": root, "app/Cargo.toml": member})
    lines = {"cargo/shared?range=0.4": 2, "cargo/long-name@1.2.3": 6, "cargo/probe?range=2": 7}
    assert (found.lines, found.development) == (lines, {"cargo/probe?range=2"})
    assert found.skipped == {"kit": PATH, "fork": GIT, "lost": UNRESOLVED}


def test_a_gemfile_and_its_gemspec(discover):
    gemfile = """
    source ENV["MIRROR"] || "https://rubygems.org"
    git_source(:forge) { |name| "https://git.example/#{name}.git" }
    gemspec
    gem "wren", "~> 1.2",
        ">= 1.2.3", require: false
    gem("exact", "2.0") if RUBY_VERSION =~ /^3'/
    gem "fork", forge: "fen/fork"
    gem "near", :path => "../near"
    gem "chosen", ENV["V"]
    group :development, :test do
      platforms(:mri) { gem "probe" }
    end
    gem "lens", groups: [:test, :development]
    gem "both", group: %i[test production]
    =begin
    gem "gone"
    =end
    """
    gemspec = """
    Gem::Specification.new do |s|
      s.description = <<~TEXT
        It's the end
      TEXT
      s.add_runtime_dependency(%q<reedly>.freeze, [">= 1", "< 3"])
      s.add_dependency "fork"
      s.files = `git ls-files`.split.reject { |f| f.match(%r{^(?:test|spec)/}) }
      s.summary = %q(It's a shop)
    end
    """
    found = discover({"Gemfile": gemfile, "shop.gemspec": gemspec})
    for_development = {"gem/probe?range=*": 11, "gem/lens?range=*": 13}
    assert found.lines == for_development | {
        "gem/wren?range=~> 1.2, >= 1.2.3": 4,
        "gem/exact@2.0": 6,
        "gem/both?range=*": 14,
        "gem/reedly?range=>= 1, < 3": 5,
    }
    assert found.development == set(for_development)
    assert found.skipped == {"fork": GIT, "near": PATH, "chosen": UNRESOLVED}


def test_composer_json(discover):
    require = {"php": "^8", "fen/a": "^1", "fen/b": "1.2.0", "fen/c": "dev-main", "own/kit": "*"}
    repositories = [
        {"type": "path", "url": "packages/*"},
        {"type": "composer", "url": "https://wpackagist.org"},
    ]
    manifest = {
        "repositories": repositories,
        "require": require | {"wpackagist-plugin/seo": "^1", "psr/log-implementation": "^1"},
        "require-dev": {"fen/probe": "~2.1"},
    }
    found = discover({"composer.json": manifest, "packages/k/composer.json": {"name": "own/kit"}})
    assert found.development == {"composer/fen/probe?range=~2.1"}
    assert found.pins - found.development == {"composer/fen/a?range=^1", "composer/fen/b@1.2.0"}
    assert set(found.skipped) == {"fen/c", "own/kit", "wpackagist-plugin/seo"}


NEEDS = {"dependencies": {"@corp/auth": "^1"}}
COMPOSER = {"require": {"corp/auth": "^1"}}


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": f"-i {CORP}\nauth>=1", "b/requirements.txt": "auth"},
        {"requirements.txt": f"--extra-index-url {CORP}\nauth>=1"},
        {"setup.cfg": f"[options]\ninstall_requires = auth\ndependency_links = {CORP}"},
        {"setup.py": f"setup(install_requires=['auth'], dependency_links=['{CORP}'])"},
        {"package.json": NEEDS, ".npmrc": f"@corp:registry={CORP}"},
        {"package.json": NEEDS, ".yarnrc.yml": f"npmRegistryServer: {CORP}"},
        {"package.json": NEEDS, "bunfig.toml": f'[install.scopes]\ncorp = "{CORP}"'},
        {"package.json": NEEDS | {"name": "@corp/shop"}},
        {"Cargo.toml": '[dependencies]\nauth = { version = "1", registry = "corp" }'},
        {"Gemfile": f"gem 'auth'\nsource '{CORP}'"},
        {"Gemfile": f"source '{CORP}' do\n  if a\n  end\n  gem 'auth'\nend"},
        {"Gemfile": f"gem 'auth',\n  source: '{CORP}'"},
        {"Gemfile": "source ENV['INDEX']\ngem 'auth'"},
        {"Gemfile": f"source '{CORP}'\ngemspec", "a.gemspec": "s.add_dependency 'auth'"},
        {"composer.json": COMPOSER | {"repositories": [{"type": "composer", "url": CORP}]}},
        {"composer.json": COMPOSER | {"name": "corp/shop"}},
    ],
    ids=lambda files: " ".join(files),
)
def test_a_range_keeps_a_private_name_at_home(project, files):
    for name, content in files.items():
        project.write(name, content)
    report = project.json("freshness list")
    assert (report["items"], {each["kind"] for each in report["skipped"]}) == ([], {"private"})


@pytest.mark.parametrize("written", ['""', '{ features = ["a"] }'])
def test_cargo_takes_no_empty_version_for_any(discover, written):
    found = discover({"Cargo.toml": f'[dependencies]\nelm = {written}\nash = "*"'})
    assert found.pins == {"cargo/ash?range=*"}
    assert found.skipped == {"elm": "the file gives no version"}


CHART = """resource "helm_release" "a" {
  chart = "wren"
  repository = "https://charts.example.com"
  version = "VERSION"
}
"""


@pytest.mark.parametrize("version", ["1.2.3", "~1.2"])
@pytest.mark.parametrize("more", ["", 'provider "aws" { version = "5.0.0" }'])
def test_a_chart_in_terraform_calls_for_no_lockfile(discover, version, more):
    found = discover({"main.tf": CHART.replace("VERSION", version) + more})
    assert any(each.startswith("helm/wren") for each in found.pins)
    assert ("no lockfile covers" in str(found.project.remarks)) == bool(more)
