import pytest

from tests.support.project import DAY, Project, by_id, unknowns
from tests.support.upstream import npm, pypi

ADVISORY = {"id": "PYSEC-2026-1", "fixed_in": ["1.0.1"]}
DASHWICK = pypi("dashwick", ["1.0.0", "1.0.1"], advisories={"1.0.0": [ADVISORY]})
LARKWORKS = """
[[provider]]
name = "larkworks"
id_patterns = ["lark-*"]
deprecation_page = "https://vendor.example/deprecations.md"
"""


def asked(project, *things, answers=()):
    project.upstream_says(dict(answers))
    return project.json(f"freshness ask --replay cassette.har --as-of {DAY}", *things)


def test_it_reports_as_a_check_does_and_leaves_no_file(project):
    project.write("requirements.txt", "oakpipe==3.0\n")
    report = asked(project, "dashwick==1.0.0", answers=DASHWICK)
    assert not (project.root / ".freshness").exists()
    project.write("requirements.txt", "dashwick==1.0.0\n")
    checked = project.replay("freshness check", {})
    assert report["exit"] == checked["exit"] == 1
    (ours,), (theirs,) = report["items"], checked["items"]
    assert ours["used_in"] == []
    for field in ("id", "action", "advisories", "evidence", "latest", "fails"):
        assert ours[field] == theirs[field]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Dash_Wick[fast] == 1.0 ", "pkg:pypi/dash-wick@1.0"),
        ("dashwick>=1", "pkg:pypi/dashwick?range=>=1"),
        ("dashwick==1.*", "pkg:pypi/dashwick?range===1.*"),
        ("pkg:pypi/dashwick", "pkg:pypi/dashwick?range=*"),
        ("aspen@1.2.3", "pkg:npm/aspen@1.2.3"),
        ("aspen@1.2", "pkg:npm/aspen?range=1.2"),
        ("aspen@latest", "pkg:npm/aspen?range=*"),
        ("@wood/aspen", "pkg:npm/%40wood/aspen?range=*"),
        ("pkg:npm/@wood/aspen@1.0.0", "pkg:npm/%40wood/aspen@1.0.0"),
        ("pkg:npm/aspen?range=^1.2", "pkg:npm/aspen?range=^1.2"),
        ("gpt-tokenizer@2.1.0", "pkg:npm/gpt-tokenizer@2.1.0"),
        ("mistral-common==1.0", "pkg:pypi/mistral-common@1.0"),
        ("code.example/a/b@v1.2.3", "pkg:golang/code.example/a/b@v1.2.3"),
        ("org.wood:aspen:1.2", "pkg:maven/org.wood/aspen@1.2"),
        ("python:3.9-slim", "pkg:docker/library/python@3.9-slim"),
        ("quay.io/wood/app:1", "pkg:docker/wood/app@1?repository_url=quay.io"),
        (
            "pkg:docker/wood/app@1?repository_url=quay.io",
            "pkg:docker/wood/app@1?repository_url=quay.io",
        ),
        ("pkg:github/wood/setup@v4", "pkg:github/wood/setup@v4"),
        ("pkg:generic/python@3.9", "pkg:generic/python@3.9"),
        ("pkg:huggingface/Wood/Aspen-7B", "pkg:huggingface/Wood/Aspen-7B"),
        ("lark-1", "model:larkworks/lark-1"),
        ("larkworks/lark-1", "model:larkworks/lark-1"),
        ("model:larkworks/wren", "model:larkworks/wren"),
        ("azure/gpt-4o", "model:azure/gpt-4o"),
        ("anthropic.claude-v2:1", "model:bedrock/anthropic.claude-v2:1"),
        ("ft:gpt-4o:wood::a1", "model:openai/gpt-4o"),
    ],
)
def test_each_spelling_and_that_silence_is_not_fine(project, typed, meant):
    project.configure(LARKWORKS)
    report = asked(project, typed)
    assert (list(by_id(report)), report["exit"]) == ([meant], 3)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("aspen", "pkg:pypi/aspen or pkg:npm/aspen"),
        ("wood/setup@v4", "pkg:github/wood/setup@v4"),
        ("node@20", "pkg:generic/node@20"),
        ("llama-3.1-70b", "model:PROVIDER/llama-3.1-70b"),
        ("gpt-4o:online", "model:openai/gpt-4o"),
        ("model:nobody/x", "anthropic"),
        ("pkg:golang/code.example/a", "@VERSION"),
        ("pkg:helm/aspen@1.0.0", "?repository_url="),
        ("pkg:deb/curl@1", "cargo"),
        ("pkg:npm", "not a valid purl"),
        *(
            (bad, "name==1.2.3")
            for bad in ("", "a==", "a=1", "a@", "a b", "a@b!", "a\x1b", "a" * 400)
        ),
        ("https://me:secret@code.example/a", "name==1.2.3"),
    ],
)
def test_what_is_unclear_is_told_how_to_be_written(project, typed, advice):
    project.upstream_says({})
    message = project.refuses("freshness ask --replay cassette.har", typed)
    assert advice in message
    assert "secret" not in message


def test_a_bare_name_is_the_newest_release_in_the_projects_ecosystem(project):
    project.write("requirements.txt", "oakpipe==3.0\n")
    report = asked(project, "dashwick", answers=DASHWICK)
    assert (report["items"][0]["resolved"], report["exit"]) == ("1.0.1", 0)
    table = project.run(f"freshness ask dashwick --replay cassette.har --as-of {DAY}").stdout
    assert "pkg:pypi/dashwick?range=* (now 1.0.1)" in table


@pytest.mark.parametrize(
    "thing",
    ["secret==1.0", "hidden==1.0", "@corp/ui@1.0.0", "git.corp.internal/a@v1.0.0", "10.0.0.1/a:1"],
)
def test_a_private_name_is_not_sent_and_is_not_fine(project, thing):
    project.configure('exclude = ["pkg:pypi/hidden"]')
    project.write("requirements.txt", "--index-url https://wheels.corp.example\nsecret==2.0\n")
    project.write(".npmrc", "@corp:registry=https://npm.corp.example\n")
    report = asked(project, thing)
    assert (report["items"], report["fetches"]["made"], report["exit"]) == ([], 0, 3)
    assert "is not looked up" in unknowns(report)


@pytest.mark.parametrize(
    ("thing", "name", "text"),
    [
        ("pkg:huggingface/acme/new-7b", "a.env", "HF_ENDPOINT=https://hub.corp.example"),
        ("pkg:huggingface/acme/new-7b", "a.py", 'TrainingArguments(hub_model_id="acme/new-7b")'),
        ("pkg:terraform/acme/new", ".terraformrc", 'network_mirror { url = "https://a.corp" }'),
        ("new:1", "kustomization.yaml", "images: [{name: new, newName: a.internal/b}]"),
        ("new==1", "Pipfile", '[[source]]\nurl = "https://a.corp"\n[packages]\nnew = "*"'),
    ],
)
def test_a_name_that_is_no_pin_may_be_private_too(project, thing, name, text):
    project.write("pod.yaml", "apiVersion: v1\nkind: Pod\nspec: {containers: [{image: 'new:2'}]}")
    assert asked(project, thing)["items"]
    project.write(name, text)
    report = asked(project, thing)
    assert (report["items"], report["fetches"]["made"], report["exit"]) == ([], 0, 3)


def test_a_folder_with_a_manifest_keeps_its_names_without_git_or_settings(tmp_path):
    folder = Project(tmp_path)
    folder.write("requirements.txt", "aspen==1.0\n")
    folder.write("api/requirements.txt", "--index-url https://wheels.corp.example\nsecret==2.0\n")
    report = asked(folder, "secret==1.0")
    assert (report["items"], report["fetches"]["made"]) == ([], 0)


def test_the_settings_judge_and_other_ignores_raise_no_warning(project):
    ignore = '[[ignore]]\nid = "{}"\nreason = "known"\nuntil = 2027-01-01\n'
    project.configure(ignore.format("pkg:pypi/dashwick"), ignore.format("pkg:npm/other"))
    report = asked(project, "dashwick==1.0.0", answers=DASHWICK)
    assert (report["exit"], report["unknowns"]) == (0, [])


def test_a_folder_that_is_no_project_is_not_searched(tmp_path):
    folder = Project(tmp_path)
    folder.write("other/requirements.txt", "aspen==1.0\n")
    folder.upstream_says({})
    assert "which ecosystem" in folder.refuses("freshness ask aspen --replay cassette.har")


@pytest.mark.parametrize("form", ["table", "markdown", "sarif", "csv", "html"])
def test_every_format_does_without_a_file_and_a_line(project, form):
    project.upstream_says(DASHWICK | npm("aspen", ["1.0.0"]))
    line = f"freshness ask dashwick==1.0.0 aspen@1.0.0 --replay cassette.har --as-of {DAY}"
    result = project.run(line, "10.0.0.1/a:1", "--format", form)
    assert result.exit_code == 1
    assert "dashwick" in result.stdout


@pytest.mark.parametrize("thing", ["secret==1.0", "hidden==1.0", "near==1.0", "@corp/kit@1.0.0"])
def test_in_a_subfolder_the_projects_private_names_stay_private(project, thing):
    project.configure('exclude = ["pkg:pypi/hidden"]')
    private = "--index-url https://wheels.corp.example\n"
    project.write("requirements.txt", f"{private}secret==2.0\n")
    project.write(".gitignore", "web\n")
    project.write("web/requirements.txt", f"{private}near==2.0\n")
    project.write("web/.npmrc", "@corp:registry=https://npm.corp.example\n")
    report = asked(Project(project.root / "web"), thing)
    assert (report["items"], report["fetches"]["made"], report["exit"]) == ([], 0, 3)


def test_in_a_subfolder_its_own_ecosystem_and_the_projects_settings_count(project):
    project.configure()
    project.write("package.json", '{"dependencies": {"aspen": "1.0.0"}}')
    project.write("api/requirements.txt", "oakpipe==3.0\n")
    report = asked(Project(project.root / "api"), "dashwick", answers=DASHWICK)
    assert (report["items"][0]["resolved"], report["exit"]) == ("1.0.1", 0)
