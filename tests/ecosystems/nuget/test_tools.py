import pytest

SDK = '{\n  // for CI\n  "sdk": {"version": "8.0.404", "rollForward": "%s"},\n%s}'
TOOLS = '{"version": 1, "tools": {\n"kiln-ef": {"version": "8.0.1", "commands": ["kiln"]},\n}}'


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_the_sdks_and_tools_are_watched(discover, start, line_end):
    files = {
        "global.json": SDK % ("latestFeature", '"msbuild-sdks": {"Kiln.Build": "3.7.0"}'),
        ".config/dotnet-tools.json": TOOLS,
    }
    found = discover({k: (start + v.replace("\n", line_end)).encode() for k, v in files.items()})
    packages = {"nuget/Kiln.Build@3.7.0": 4, "nuget/kiln-ef@8.0.1": 2}
    assert (found.lines, found.development) == ({"generic/dotnet@8.0": 3} | packages, {*packages})


def test_an_sdk_that_rolls_on_to_any_later_one_is_unresolved(discover):
    found = discover({"global.json": SDK % ("latestMajor", "")})
    assert (found.pins, [*found.skipped]) == (set(), ["dotnet 8.0.404"])


def test_another_tools_global_json_is_left_alone(discover):
    found = discover({"locales/global.json": '{"sdk": "SDK", oops'})
    assert (found.pins, found.skipped) == (set(), {})


def test_a_tool_from_a_private_feed_is_not_looked_up(discover):
    feeds = '<packageSources><add key="a" value="https://corp.example/v3"/></packageSources>'
    files = {"nuget.config": f"<configuration>{feeds}</configuration>"}
    found = discover(files | {".config/dotnet-tools.json": TOOLS})
    assert (found.pins, [*found.skipped]) == (set(), ["kiln-ef"])


def test_a_broken_file_gives_its_place(discover):
    (problem,) = discover({"global.json": '{"sdk": {\n"version" 8}}'}, broken=True).problems
    assert problem.startswith("global.json:2: not valid JSON")
