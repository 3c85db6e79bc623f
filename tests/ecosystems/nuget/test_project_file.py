import json

import pytest

from fetcher.ecosystems.nuget import version_range


def xml(*items, properties="", more=""):
    lines = "\n".join(items)
    groups = f"<PropertyGroup>{properties}</PropertyGroup><ItemGroup>\n{lines}\n</ItemGroup>"
    return f"<Project>{more}{groups}</Project>"


def uses(name, version="", more="", tag="PackageReference"):
    return f'<{tag} Include="{name}" {version and f"Version={json.dumps(version)}"} {more}/>'


def central(name, version, more=""):
    return uses(name, version, more, "PackageVersion")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["Shop.csproj", "Shop.fsproj", "Shop.vbproj"])
def test_a_project_file(discover, name, encoding):
    text = xml(
        uses("Wren", "1.0"),
        f"<!-- {uses('Gone', '1.0')} -->",
        '<PackageReference Include="Lark"><Version>[2.0]</Version></PackageReference>',
        uses("Lint", "3.0", 'PrivateAssets="All"'),
        uses("Swift", "6.*"),
        uses("Built", "$(FromTheBuild)"),
        uses("Bare"),
    )
    found = discover({name: text.replace("\n", "\r\n").encode(encoding)})
    lines = {"Wren@1.0": 2, "Lark@2.0": 4, "Lint@3.0": 5, "Swift?range=6.*": 6}
    assert found.lines == {f"nuget/{pin}": line for pin, line in lines.items()}
    assert found.development == {"nuget/Lint@3.0"}
    assert found.skipped == {
        "Built": "depends on a value that the file does not hold",
        "Bare": "the file gives no version",
    }


def test_central_versions(discover):
    above = "$([MSBuild]::GetPathOfFileAbove(Directory.Build.props, $(MSBuildThisFileDirectory)..))"
    imports = r'<Import Project="$(MSBuildThisFileDirectory)eng\versions.props"/>'
    found = discover(
        {
            "eng/Versions.props": xml(properties="<Major>4</Major><Kiln>$(major).1</Kiln>"),
            "Directory.Build.props": xml(more=imports),
            "src/Directory.Build.props": xml(uses("Shared"), more=f'<Import Project="{above}"/>'),
            "Directory.Packages.props": xml(
                central("Wren", "$(Kiln)"),
                central("Lark", "1.0"),
                central("Shared", "1.0"),
                central("Below", "1.0"),
                central("xunit", "2.0"),
                uses("Lint", "3.0", tag="GlobalPackageReference"),
            ),
            "src/a/Shop.csproj": xml(uses("wren"), uses("Lark", more='VersionOverride="0.9"')),
            "test/Checks.csproj": xml(uses("xunit"), uses("Wren")),
        }
    )
    needed = {"nuget/Wren@4.1", "nuget/Lark@0.9", "nuget/Shared@1.0"}
    assert found.development == {"nuget/Lint@3.0", "nuget/xunit@2.0"}
    assert found.direct - found.development == needed
    assert (found.pins - found.direct, found.skipped) == ({"nuget/Below@1.0"}, {})


OLD = "Condition=\"'$(Target)' == 'old'\""
CHOICE = "<PropertyGroup><V>{}</V></PropertyGroup>"


@pytest.mark.parametrize(
    ("keys", "versions"),
    [
        ({"properties": f"<V>2.0</V><V {OLD}>1.0</V>"}, {"1.0", "2.0"}),
        ({"properties": f"<Target>OLD</Target><V>2.0</V><V {OLD}>1.0</V>"}, {"1.0"}),
        ({"properties": f"<Target>new</Target><V>2.0</V><V {OLD}>1.0</V>"}, {"2.0"}),
        ({"properties": "<V>2.0</V><V Condition=\"'$(V)' == ''\">1.0</V>"}, {"2.0"}),
        ({"properties": "<V Condition=\"'$(V)' == ''\">1.0</V>"}, {"1.0"}),
        ({"properties": "<V>$([System.IO.File]::ReadAllText('v'))</V>"}, set()),
        ({"properties": "<V>1</V>" + "<V>$(V)$(V)</V>" * 99}, set()),
        (
            {
                "more": f"<Choose><When {OLD}>{CHOICE.format('1.0')}</When>"
                f"<Otherwise>{CHOICE.format('2.0')}</Otherwise></Choose>"
            },
            {"1.0", "2.0"},
        ),
    ],
)
def test_a_condition_that_is_left_to_the_build_gives_both_versions(discover, keys, versions):
    found = discover({"Shop.csproj": xml(uses("Wren", "$(V)"), **keys)})
    assert found.pins == {f"nuget/Wren@{each}" for each in versions}
    assert ("Wren" in found.skipped) == (not versions)


def test_items_are_updated_and_removed(discover):
    late = ('<PackageReference Update="wren" Version="2.0"/>', '<PackageReference Remove="Lark"/>')
    files = {"Shop.csproj": xml(uses("Wren"), uses("Lark", "1.0"))}
    assert discover(files | {"Directory.Build.targets": xml(*late)}).pins == {"nuget/Wren@2.0"}


def test_a_test_runner_under_a_condition_makes_no_test_project(discover):
    shared = xml(uses("xunit", "2.0", "Condition=\"$(MSBuildProjectName.EndsWith('Tests'))\""))
    found = discover({"Directory.Build.props": shared, "Shop.csproj": xml(uses("Wren", "1.0"))})
    assert "nuget/Wren@1.0" in found.pins - found.development


def test_a_lockfile_wins_in_its_own_folder(discover):
    table = {"Wren": {"type": "Direct", "resolved": "1.5.0"}}
    found = discover(
        {
            "packages.lock.json": json.dumps({"version": 1, "dependencies": {"net8.0": table}}),
            "Shop.csproj": xml(uses("wren", "1.*", 'PrivateAssets="all"'), uses("New", "1.0")),
            "tool/Tool.csproj": xml(uses("Wren", "0.9")),
        }
    )
    assert found.pins == {"nuget/Wren@1.5.0", "nuget/New@1.0", "nuget/Wren@0.9"}
    assert found.development == {"nuget/Wren@1.5.0"}


FEED = "https://corp.example/v3/index.json"
SOURCES = (
    '<configuration><packageSources><add key="a" value="{}"/></packageSources></configuration>'
)
ADDED = f"<Feed>{FEED}</Feed><RestoreSources>$(RestoreSources);\n$(Feed)</RestoreSources>"


@pytest.mark.parametrize(
    "files",
    [
        {"NuGet.config": SOURCES.format(FEED)},
        {"Directory.Build.props": xml(properties=ADDED)},
        {"lib/Corp.Core.csproj": xml()},
        {"lib/Lib.csproj": xml(properties="<PackageId>corp.core</PackageId>")},
    ],
)
def test_a_private_or_own_name_stays_at_home(discover, files):
    found = discover({"Shop.fsproj": xml(uses("Corp.Core", "1.0")), **files})
    assert (found.pins, list(found.skipped)) == (set(), ["Corp.Core"])


def test_a_broken_file_gives_its_place_and_leaves_the_others(discover):
    files = {"a/A.csproj": "<Project>\n<ItemGroup>", "b/B.csproj": xml(uses("Wren", "1.0"))}
    found = discover(files, broken=True)
    assert (found.pins, found.problems[0][:13]) == ({"nuget/Wren@1.0"}, "a/A.csproj:2:")


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("6.*", "6.9.1", "6.10.0-beta"),
        ("6.0.*", "6.0.3", "6.1.0"),
        ("6.*-*", "6.1.0-beta", "7.0.0"),
        ("1.2.0-rc.*", "1.2.0-rc.2", "1.2.0-beta"),
        ("1.2.0-*", "1.2.0", "1.2.1"),
        ("[1.0, 2.0)", "1.0.0", "2.0.0"),
        ("(,1.0]", "1.0.0", "1.0.0.1"),
        ("[6.*,)", "6.1.0", "5.0.0"),
    ],
)
def test_ranges(text, inside, outside):
    allows = version_range.parse(text).allows
    assert (allows(inside), allows(outside)) == (True, False)
