import pytest

from tests.support.upstream import INDEXES, board, pypi, watch

CHECK = "freshness check --replay cassette.har"
BOARD = "https://board.example/r.csv"


@pytest.fixture(autouse=True)
def _checked_once(project):
    project.write("requirements.txt", "quillfen==1.0")
    project.check(pypi("quillfen", ["1.0"]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            "[check\n",
            "freshness.toml: not valid TOML: Expected ']' at the end of a table declaration",
        ),
        (
            "\n[check]\nmax_fetchs = 3",
            "freshness.toml:3: check: unknown key 'max_fetchs'; did you mean 'max_fetches'?",
        ),
        ("[chekc]", "freshness.toml:1: unknown key 'chekc'; did you mean 'check'?"),
        ("[check]\nmax_age_days = { pakage = 3 }", "did you mean 'package'?"),
        (
            "[check]\nmax_fetches = 0",
            "freshness.toml:2: check.max_fetches: expected a whole number >= 1",
        ),
        ('[check]\nfail_on = ["tombstones"]', "did you mean 'tombstone'?"),
        ('manifests = ["gone.txt"]', "no file matches 'gone.txt'"),
        ('manifests = ["cassette.har"]', "cassette.har is not a requirements file"),
        (
            watch("pkg:pypi/a@1") + watch("b", "1", kind="tol"),
            "freshness.toml:6: watch[1].kind: unknown value 'tol'; did you mean 'tool'?",
        ),
        (
            watch("pkg:pypi/a", 1.1),
            "watch[0].pinned_version: expected text; put the value in quotes",
        ),
        (watch("pkg:pypi/a"), "freshness.toml:1: pkg:pypi/a needs a pinned_version"),
        (watch("sprocket", "1"), "needs a kind"),
        (watch("pkg:pypi", "1"), "not a valid purl"),
        (watch("s", "1", kind="tool", release_feed="feed.xml"), "must be an https:// address"),
        ('[mirrors]\n"https://a.example" = "https://me:secret@b.example"', "holds credentials"),
        (board(BOARD, value="score"), "value must name a column in braces"),
        (board(BOARD, 'rows = "a["'), "rows is not valid JMESPath"),
        (board(BOARD, 'setup = { gpu = "x" }'), "leaderboard[0].setup: unknown key 'gpu'"),
        (board(BOARD).replace("higher", "up"), "choose from higher, lower"),
        (board(BOARD).replace('unit = "%"', ""), "add the missing key `unit`"),
    ],
)
def test_bad_settings(project, settings, message):
    project.write("freshness.toml", f"{settings}\n{INDEXES}")
    said = project.refuses(CHECK)
    assert message in said
    assert "secret" not in said


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{CHECK} --as-of 2026-02-30", "'2026-02-30' is not a real date"),
        (f"{CHECK} --as-of 20260310", "write it as YYYY-MM-DD"),
        (f"{CHECK} --as-of 2026-03-09", "before the newest recorded check (2026-03-10)"),
        (f"{CHECK} --max-fetches 0", "--max-fetches"),
        (f"{CHECK} --timeout nan", "--timeout"),
        (f"{CHECK} --fail-on stale", "cannot fail on 'stale'"),
        (f"{CHECK} --output nowhere/report.txt", "--output"),
        (f"{CHECK} --record other.har", "do not go together"),
        (f"{CHECK} --watch gone.json", "gone.json: cannot be read"),
        (f"{CHECK} --watch cassette.har", "expected a list, got a table"),
        (f"{CHECK} quilfen", "did you mean 'quillfen'?"),
        ("freshness check --replay requirements.txt", "requirements.txt:1:1: not valid JSON"),
        ("freshness check --record freshness.toml", "not valid JSON"),
        ("freshness init", "exists already"),
        ("scores show lark", "no recorded score matches 'lark'"),
    ],
)
def test_bad_arguments(project, line, message):
    assert message in project.refuses(line)


@pytest.mark.parametrize(
    ("name", "text"), [("uv.lock", "version = 7"), ("package-lock.json", '{"lockfileVersion": 7}')]
)
def test_an_unknown_lockfile_version(project, name, text):
    project.write(name, text)
    assert f"{name}: lockfile version 7 is not known" in project.refuses(CHECK)


@pytest.mark.parametrize("day", ["2026-13-01", "yesterday"])
def test_a_bad_date_in_a_watch_file(project, day):
    upstream = {"kind": "tool", "identity": "s"}
    record = {"noun_ref": "n", "upstream": upstream, "pinned_version": "1", "check_method": "c"}
    project.write("watch.json", [record | {"max_age_days": 5, "last_checked": day}])
    message = project.refuses(f"{CHECK} --watch watch.json")
    assert all(part in message for part in ("watch.json: [0]", "last_checked", "not a real date"))
