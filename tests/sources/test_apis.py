"""Headers and OpenAPI documents. No recording of either exists, so these follow the RFCs."""

import pytest
import yaml

from tests.support.project import unknowns
from tests.support.upstream import LOGIN_PAGE, Answer, watch

URL = "https://api.example/v1/things"
PAST, FUTURE = "@1735689600", "@1798761600"  # 2025-01-01 and 2027-01-01
SUNSET = "Thu, 31 Dec 2026 23:59:59 GMT"


def answer(status=200, **headers):
    return Answer("{}", status, tuple(headers.items()))


@pytest.mark.parametrize(
    ("given", "check", "flags", "ends_on"),
    [
        (answer(), "ok", [], None),
        (answer(deprecation=PAST), "ok", ["deprecated_upstream"], None),
        (answer(deprecation="true", sunset=SUNSET), "ok", ["deprecated_upstream"], "2026-12-31"),
        (answer(deprecation="Wed, 01 Jan 2025 00:00:00 UTC"), "ok", ["deprecated_upstream"], None),
        (answer(deprecation=FUTURE), "ok", [], None),
        (answer(deprecation="false"), "ok", [], None),
        (answer(deprecation="?0"), "ok", [], None),
        (answer(sunset=SUNSET), "ok", [], "2026-12-31"),
        (answer(410, sunset="2025-06-30"), "ok", ["end_of_life"], "2025-06-30"),
        (answer(401, deprecation=PAST), "ok", ["deprecated_upstream"], None),
        (answer(link='</docs>; rel="deprecation"'), "ok", [], None),
        (answer(deprecation="soon"), "partial", [], None),
        (answer(deprecation="@" + "9" * 30), "partial", [], None),
        (answer(401), "partial", [], None),
    ],
)
def test_deprecation_and_sunset_headers_set_the_state(project, given, check, flags, ends_on):
    project.configure(watch(URL, kind="api"))
    item = project.check({URL: given})
    assert (item["check"], item["flags"], item["ends_on"]) == (check, flags, ends_on)


@pytest.mark.parametrize("given", [answer(404), answer(410), answer(503), LOGIN_PAGE])
def test_a_failure_is_no_notice(project, given):
    project.configure(watch(URL, kind="api"))
    item = project.check({URL: given})
    assert (item["check"], item["notices"]) == ("source_unreachable", [])


def test_the_successor_link_is_the_replacement(project):
    project.configure(watch(URL, kind="api"))
    link = (
        '</docs>; rel="deprecation"; title="a, b", </v2/things>; rel="alternate successor-version"'
    )
    (notice,) = project.check({URL: answer(deprecation=PAST, link=link)})["notices"]
    assert (notice["what"], notice["since"]) == (f"Deprecation: {PAST}", "2025-01-01")
    assert notice["replacement"] == "https://api.example/v2/things"


def test_headers_are_read_though_the_body_is_unchanged(project, server):
    project.configure(watch(f"{server.url}/v1", kind="api"))
    for given, flags in (
        (answer(), []),
        *[(answer(deprecation=PAST), ["deprecated_upstream"])] * 2,
    ):
        server.serve({"/v1": given})
        assert project.json("freshness check")["items"][0]["flags"] == flags
    assert server.statuses == [200] * 3


SPEC = "https://api.example/openapi.yaml"
DOCUMENT = {
    "openapi": "3.1.0",
    "info": {"version": "2.0"},
    "servers": [{"url": "https://api.example/v1"}],
    "paths": {
        "/things": {
            "get": {"parameters": [{"name": "page", "deprecated": True}]},
            "post": {"deprecated": True},
        },
        "/things/mine": {"get": {}},
        "/things/{id}": {
            "get": {
                "operationId": "getThing",
                "deprecated": True,
                "description": "Will be removed on 2027-01-01. Use `getItem` instead.",
            }
        },
    },
}


@pytest.mark.parametrize("body", [DOCUMENT, yaml.safe_dump(DOCUMENT)], ids=["json", "yaml"])
@pytest.mark.parametrize(
    ("identity", "check", "action", "unknown"),
    [
        ("getThing", "ok", "replace", ""),
        ("GET /v1/things/7", "ok", "replace", ""),
        ("https://api.example/v1/things/{thing}", "ok", "replace", ""),
        ("/things/mine", "ok", "none", ""),
        ("POST /things", "ok", "ask_owner", ""),
        ("GET /things", "ok", "none", "deprecated parameters: page"),
        ("/things", "partial", "none", "only POST /things is deprecated"),
        ("deletedThing", "partial", "none", "has no deletedThing"),
        ("GET http://[x", "partial", "none", "has no GET"),
        ("/stuff", "partial", "none", "has no /stuff"),
        ("the things API", "partial", "none", "deprecated operations: "),
    ],
)
def test_an_openapi_document_says_what_is_deprecated(
    project, body, identity, check, action, unknown
):
    project.configure(watch(identity, kind="api", deprecation_page=SPEC))
    item = project.check({SPEC: body})
    assert (item["check"], item["action"]) == (check, action)
    assert unknown in unknowns(item) if unknown else not item["unknowns"]
    assert item["ends_on"] == ("2027-01-01" if action == "replace" else None)
