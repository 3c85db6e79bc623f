import pytest

NUGET_LOCK = {
    "version": 2,
    "dependencies": {
        "net8.0": {
            "Kiln.Core": {"type": "Direct", "requested": "[1.0.0, )", "resolved": "1.2.0"},
            "Corp.Auth": {"type": "CentralTransitive", "resolved": "2.0.0"},
            "shop.lib": {"type": "Project"},
        }
    },
}
KILN, AUTH = "nuget/Kiln.Core@1.2.0", "nuget/Corp.Auth@2.0.0"
FEEDS = """<packageSources><add key="nuget.org" value="https://api.nuget.org/v3/index.json"/>
<add key="Corp" value="https://corp.example/v3/index.json"/></packageSources>"""
MAPPING = """<packageSourceMapping>
<packageSource key="nuget.org"><package pattern="*"/></packageSource>
<packageSource key="corp"><package pattern="corp.*"/></packageSource></packageSourceMapping>"""


def test_nuget_lock(discover):
    found = discover({"packages.lock.json": NUGET_LOCK})
    assert (found.lines, found.direct) == ({KILN: 5, AUTH: 10}, {KILN})
    assert found.skipped == {"shop.lib": "workspace member"}


@pytest.mark.parametrize(
    ("nearer", "pins"),
    [
        ("", set()),
        (MAPPING, {KILN}),
        ("<packageSources><clear/></packageSources>", {KILN, AUTH}),
        (
            '<disabledPackageSources><add key="Corp" value="true"/></disabledPackageSources>',
            {KILN, AUTH},
        ),
    ],
)
def test_nugets_feeds(discover, nearer, pins):
    files = {
        "NuGet.Config": f"<configuration>{FEEDS}</configuration>",
        "app/nuget.config": f"<configuration>{nearer}</configuration>",
        "app/packages.lock.json": NUGET_LOCK,
    }
    assert discover(files).pins == pins
