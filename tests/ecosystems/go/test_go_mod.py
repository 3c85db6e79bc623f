import pytest

GO_MOD = """
module github.com/acme/shop // the shop

go 1.21
toolchain go1.24.2

require example.org/kit v0.0.0
require (
    "example.org/Wren/v2" v2.1.0
    example.org/old v1.0.0 // indirect
    corp.example/team/auth v1.0.0
)
exclude example.org/never v1.0.0
replace example.org/kit => ./staging/kit
replace (
    example.org/old => example.org/fork v1.2.0
    example.org/Wren/v2 v2.0.0 => ../wren
)
"""
WREN, FORK = "golang/example.org/Wren/v2@v2.1.0", "golang/example.org/fork@v1.2.0"
AUTH, GO = "golang/corp.example/team/auth@v1.0.0", "generic/golang@1.24.2"


def test_replacements_and_the_toolchain(discover):
    found = discover({"go.mod": GO_MOD})
    assert found.lines == {WREN: 8, FORK: 15, AUTH: 10, GO: 4}
    assert (found.pins - found.direct, list(found.skipped)) == ({FORK}, ["example.org/kit"])


def test_the_go_line_alone_is_no_pin(discover):
    found = discover({"go.mod": "module example.org/shop\ngo 1.21"})
    assert found.pins == set()
    assert "minimum" in found.skipped["golang"]


@pytest.mark.parametrize(
    ("variable", "value", "pins"),
    [
        ("GOPRIVATE", "other.example,*.example/team", {WREN, FORK, GO}),
        ("GONOPROXY", "corp.example", {WREN, FORK, GO}),
        ("GOPRIVATE", "corp.example/te", {WREN, FORK, AUTH, GO}),
        ("GOPROXY", "https://proxy.golang.org,direct", {WREN, FORK, AUTH, GO}),
        ("GOPROXY", "https://corp.example|https://proxy.golang.org", {GO}),
        ("GOPROXY", "direct", {GO}),
    ],
)
def test_gos_settings_keep_modules_private(discover, monkeypatch, variable, value, pins):
    monkeypatch.setenv("GOENV", "off")
    monkeypatch.setenv(variable, value)
    assert discover({"go.mod": GO_MOD}).pins == pins


def test_what_go_env_wrote_counts(project, discover, monkeypatch):
    monkeypatch.setenv("GOENV", str(project.root / "env"))
    assert AUTH not in discover({"go.mod": GO_MOD, "env": "GOPRIVATE=corp.example\n"}).pins


def test_a_go_workspace_makes_modules_local(discover):
    files = {
        "go.work": "use (\n./shop\n./auth\n)\nreplace example.org/old => ./old",
        "shop/go.mod": GO_MOD,
        "auth/go.mod": "module corp.example/team/auth",
    }
    assert discover(files).pins == {WREN, GO}


def test_a_bracket_may_follow_its_verb_with_no_space(discover):
    text = "module kiln.example/a\nretract[v1.0.0,v1.1.0]\nrequire wren.example/b v1.2.0\n"
    assert discover({"go.mod": text}).lines == {"golang/wren.example/b@v1.2.0": 3}
