"""The runtime that a project's target framework names."""

import pytest

from tests.ecosystems.nuget.test_project_file import uses, xml
from tests.items.test_fix import applied
from tests.support.project import DAY

EXE = "<OutputType>Exe</OutputType>"
SIX = "generic/dotnet@6.0"


def project_file(target="net6.0", more="", sdk="", item=""):
    tag = "TargetFrameworks" if ";" in target else "TargetFramework"
    text = xml(item, properties=f"<{tag}>{target}</{tag}>" * bool(target) + more)
    return text.replace("<Project>", f'<Project Sdk="Microsoft.NET.Sdk{sdk}">')


@pytest.mark.parametrize(
    "how",
    [
        {"more": EXE},
        {"more": "<OutputType>WinExe</OutputType>"},
        {"more": "<OutputType Condition=\"'$(A)' != 'b'\">Exe</OutputType>"},
        {"more": "<AWSProjectType>Lambda</AWSProjectType>"},
        {"more": f"{EXE}<RollForward>Major</RollForward><SelfContained>true</SelfContained>"},
        {"sdk": ".Web"},
        {"sdk": ".Worker"},
        {"item": uses("Microsoft.NET.Sdk.Functions", "4.0.0")},
    ],
)
def test_a_project_that_is_run_gives_its_runtime(discover, how):
    found = discover({"a.csproj": project_file(**how)})
    assert SIX in found.pins - found.development


@pytest.mark.parametrize(
    ("target", "cycle"),
    [
        ("netcoreapp3.1", "3.1"),
        ("net8", "8.0"),
        ("net60", "6.0"),
        ("net50-windows", "5.0"),
        ("netcoreapp31", "3.1"),
        ("NET8.0-windows10.0.19041.0", "8.0"),
        ("net48; net10.0-android;net6.0", "10.0"),
    ],
)
def test_the_newest_target_is_the_cycle(discover, target, cycle):
    found = discover({"a.csproj": project_file(target, EXE)})
    assert (found.pins, found.skipped) == ({f"generic/dotnet@{cycle}"}, {})


@pytest.mark.parametrize(
    ("target", "tag", "condition", "other", "cycles"),
    [
        ("net6.0", "TargetFramework", "'$(A)' == 'b'", "net10.0", ["6.0", "10.0"]),
        ("net5.0;net6.0", "TargetFramework", "'$(A)' == 'b'", "net10.0", ["6.0", "10.0"]),
        ("net5.0;net8.0", "TargetFrameworks", "$(A)", "$(TargetFrameworks);net6.0;net48", ["8.0"]),
        ("net6.0", "TargetFramework", "", "net10.0", ["10.0"]),
        ("net8.0", "TargetFrameworks", "", "net6.0", ["8.0"]),
    ],
)
def test_each_target_that_a_condition_may_choose(discover, target, tag, condition, other, cycles):
    more = f'{EXE}<{tag} Condition="{condition}">{other}</{tag}>'
    found = discover({"a.csproj": project_file(target, more)})
    assert (found.pins, found.skipped) == ({f"generic/dotnet@{each}" for each in cycles}, {})


def test_a_shared_target_counts_for_tests_as_development(discover):
    shared = xml(properties="\n<TargetFramework>net6.0</TargetFramework>")
    tests = project_file("", "<IsTestProject>true</IsTestProject>")
    found = discover({"Directory.Build.props": shared, "t/a.csproj": tests})
    assert (found.lines, found.development) == ({SIX: 2}, {SIX})


@pytest.mark.parametrize(
    "text",
    [
        project_file(),
        project_file(sdk=".Razor"),
        project_file(sdk=".Web", more="<OutputType>Library</OutputType>"),
        project_file("netstandard2.0", EXE),
    ],
)
def test_a_librarys_target_is_no_runtime(discover, text):
    shared = xml(properties='<OutputType Condition="$(A.EndsWith(B))">Exe</OutputType>')
    found = discover({"a.csproj": text, "Directory.Build.props": shared})
    assert (found.pins, found.skipped) == (set(), {})


@pytest.mark.parametrize(
    ("target", "more", "why"),
    [
        ("net48", "", ".NET Framework"),
        ("net472", "", ".NET Framework"),
        ("net10", "", ".NET Framework"),
        ("", "<TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion>", ".NET Framework"),
        ("net6.0", "<RollForward>LatestMajor</RollForward>", "RollForward"),
        ("$(FromTheBuild)", "", "does not hold"),
        ("uap10.0", "", "no release line"),
    ],
)
def test_a_runtime_that_the_file_leaves_open_is_unresolved(project, target, more, why):
    project.write("a.csproj", project_file(target, EXE + more))
    (skipped,) = project.json("freshness list")["skipped"]
    assert (skipped["kind"], why in skipped["reason"]) == ("unresolved", True)


def test_an_ended_target_fails_the_run_and_is_not_patched(project):
    project.write("a.csproj", project_file("netcoreapp$(V)", EXE).replace("<T", "<V>3.1</V><T", 1))
    cycles = [
        {"name": "10", "isEol": False, "latest": {"name": "10.0.3"}},
        {"name": "3.1", "eolFrom": "2022-12-13", "latest": {"name": "3.1.32"}},
    ]
    answers = {"https://endoflife.date/api/v1/products/dotnet": {"result": {"releases": cycles}}}
    project.replay("freshness check", answers)
    assert project.run(f"freshness scan --as-of {DAY}").exit_code == 1
    report = applied(project, f"--as-of {DAY}")
    assert (report["patch"], len(report["left"])) == ("", 1)


@pytest.mark.parametrize(("libraries", "count"), [('{"library": "wren@1.0.0"}', 1), ("", 0)])
def test_libman_is_named_as_not_covered(discover, libraries, count):
    found = discover({"libman.json": f'{{"version": "1.0", "libraries": [{libraries}]}}'})
    assert list(found.skipped.values()) == ["this kind of file is not read"] * count
