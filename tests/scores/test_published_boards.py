"""Boards that are more than one flat table: zips, Parquet, scripts, indexes and means."""

import io
import json
import struct
import zipfile

import msgspec
import pyarrow as pa
import pytest
from pyarrow import parquet as pq

from fetcher.scores.leaderboards.board import read_one
from fetcher.scores.watched_boards import Board, Interest
from fetcher.settings.leaderboard import Leaderboard, presets, with_preset
from fetcher.web.messages import Response
from policies.base.digests import digest
from tests.scores.test_mappings import collect, refusal
from tests.support.project import unknowns, values
from tests.support.upstream import LOGIN_PAGE, Answer, board

BOTH = {"lark": 71.5, "wren": 0.1}
CSV = "model,score\nlark,71.5\nwren,0.1\n"
LINES = '{"model": "lark", "score": 71.5}\n{"model": "wren", "score": 0.1}\n'
ROWS = [{"model": name, "score": score} for name, score in BOTH.items()]
SCRIPT = """// const data = [{model: 'old', score: 1}];
const help = "data = [1]", quote = /'/;
export const data: Row[] = [
  {model: 'l\\x61rk', score: 71.5, open: !0, logo: logos.lark}, /* ] */
  {"model": `wren`, score: .1, 2: undefined,},
];"""
INDEX = "https://board.example/runs/index.json"
FILES = "files = \"runs[].join('', [@, '.json'])\""


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(body := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return body.getvalue()


def parquet(columns, **options):
    pq.write_table(pa.table(columns), body := io.BytesIO(), **options)
    return body.getvalue()


PUBLISHED = [
    ("jsonl", "\ufeff" + LINES.replace("\n", "\r\n\r\n"), ""),
    ("json", LINES, ""),
    ("zip", zipped({"README.md": "#", "a.csv": CSV}), ""),
    ("zip", zipped({"v2/a.jsonl": LINES, "v2/b.csv": "x"}), 'member = "a.jsonl"'),
    ("parquet", parquet({"model": [*BOTH], "score": pa.array(BOTH.values(), pa.float32())}), ""),
    ("js", "\ufeff" + SCRIPT.replace("\n", "\r\n"), 'embedded = "data"'),
    ("js", f"window.d = JSON.parse('{json.dumps(ROWS)}')", 'embedded = "window.d"'),
    (
        "html",
        f"<!-- <script>data = [1]</script> --><script>{SCRIPT}</script>",
        'embedded = "data"',
    ),
    (
        "html",
        f'<script id="d" type="application/json">{json.dumps({"rows": ROWS})}</script>',
        'embedded = "d"\nrows = "rows"',
    ),
    ("json", {"columns": ["model", "score"], "data": [*BOTH.items()]}, ""),
]


def short(value):
    return value[:12] if isinstance(value, str) else ""


@pytest.mark.parametrize(("suffix", "body", "extra"), PUBLISHED, ids=short)
def test_each_format_gives_the_same_scores(project, suffix, body, extra):
    report = collect(project, suffix, body, extra)
    assert (values(report), report["exit"]) == (BOTH, 0)


@pytest.mark.parametrize(("suffix", "body"), [each[:2] for each in PUBLISHED], ids=short)
def test_what_is_proposed_for_a_local_file_reads_it_once_published(project, suffix, body):
    (project.root / f"kiln.{suffix}").write_bytes(Answer(body).content)
    proposed = project.json(f"scores inspect kiln.{suffix}")["leaderboard"]
    assert "where this file is published" in proposed
    project.configure(proposed)
    assert (
        values(project.replay("scores collect", {f"https://board.example/kiln.{suffix}": body}))
        == BOTH
    )


def test_a_local_file_that_is_not_there_is_refused(project):
    assert "kiln.csv: cannot be read" in project.refuses("scores inspect kiln.csv")


def understated(body):
    """The zip, with its directory claiming that its member has ten bytes."""
    size = body.rindex(b"PK\x01\x02") + 24
    return body[:size] + struct.pack("<I", 10) + body[size + 4 :]


def repeated(text, times):
    column = pa.DictionaryArray.from_arrays([0] * times, [text])
    return parquet({"model": column}, store_schema=False, compression="zstd")


BOMB = zipped({"a.csv": b"0" * 33 * 2**20})


@pytest.mark.parametrize(
    ("suffix", "body", "extra", "reason"),
    [
        ("zip", BOMB, "", "limit of 32 MiB"),
        ("zip", understated(BOMB), "", "damaged"),
        ("zip", zipped({"a.json": "[" + "{}," * 2**21}), "", "limit of 2,000,000 cells"),
        ("zip", zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "", "another method"),
        ("zip", zipped(dict.fromkeys(map(str, range(10_001)), "")), "", "10,000 members"),
        ("zip", zipped({"a.csv": CSV})[:-30], "", "cut short"),
        ("zip", LOGIN_PAGE, 'member = "a.csv"', "looks like HTML"),
        ("parquet", parquet({"a": pa.nulls(2_000_001)}), "", "limit of 2,000,000 cells"),
        ("parquet", repeated("x" * 2**20, 2000), "", "limits of 8 s and 512 MiB"),
        ("parquet", parquet({"a": [1]})[:-9], "", "not valid Parquet"),
        ("jsonl", LINES + '{"model": "her', "", "line 3 is not valid JSON"),
        ("js", "data = [{model: 'a', score: 1 + 2}]", 'embedded = "data"', "none is ever run"),
        ("js", SCRIPT[:-9], 'embedded = "data"', "none is ever run"),
        ("csv", LINES, "", 'JSON Lines, not CSV; set format = "jsonl"'),
        ("csv", parquet({"a": [1]}), "", "Parquet, not CSV"),
        ("json", SCRIPT, "", "JavaScript, not JSON"),
        ("csv", zipped({"xl/workbook.xml": ""}), "", "an Excel workbook"),
        ("csv", b"\x1f\x8b\x08", "", "a gzip file"),
        ("parquet", "version https://git-lfs.example/spec", "", "a Git LFS pointer"),
    ],
    ids=short,
)
def test_what_cannot_be_read_says_why(project, suffix, body, extra, reason):
    report = collect(project, suffix, body, extra)
    assert (report["scores"], report["exit"]) == ([], 3)
    assert reason in unknowns(report)


def test_parquet_without_its_extra_says_what_to_install(project, monkeypatch):
    monkeypatch.setattr("fetcher.documents.parquet.find_spec", lambda _: None)
    assert "pip install pyarrow" in unknowns(collect(project, "parquet", b"PAR1"))


def test_a_variable_is_neither_a_number_nor_the_lack_of_one(project):
    body = "d = [{model: 'lark', score: 1}, {model: 'wren', score: best}]"
    report = collect(project, "js", body, 'embedded = "d"')
    assert (values(report), report["exit"]) == ({"lark": 1}, 3)


def test_a_choice_of_members_is_left_to_the_user(project):
    assert "one of its files: a.csv, b.csv" in refusal(project, zipped({"a.csv": "", "b.csv": ""}))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("[?score <= `0.1`]", {"wren": 0.1}),
        ("[?score == `0.1`]", {"wren": 0.1}),
        ("[].{model: model, score: to_number(score)}", BOTH),
        ("[].{model: model, score: avg([score, score])}", BOTH),
        ("[max_by(@, &score)]", {"lark": 71.5}),
    ],
)
def test_rows_computes_with_fractions(project, rows, expected):
    assert values(collect(project, "json", ROWS, f'rows = "{rows}"')) == expected


def test_a_blank_heading_is_named_by_its_position(project):
    assert values(collect(project, "csv", CSV.removeprefix("model"), subject="{#1}")) == BOTH


def test_a_repeated_heading_is_named_by_its_position(project):
    body = "model,score,score\nlark,71.5±?,1\nwren,0.1,2\n"
    assert "twice; one is 'score #2'" in refusal(project, body)
    assert values(collect(project, "csv", body, value="{score #2}")) == BOTH


def test_a_note_after_a_number_is_kept_unless_it_changes_the_meaning(project):
    body = "model,score\na,71.5 (0.3)\nb,70% [5-shot]\nc,- (withdrawn)\nd,356 (71.2%)\ne,1.2 (k)\n"
    report = collect(project, "csv", body)
    assert (values(report), report["exit"]) == ({"a": 71.5, "b": 70, "c": None}, 3)
    assert "5-shot" in " ".join(each["score"]["method"] for each in report["scores"])


def missing(report):
    return [s["score"]["subject"]["name"] for s in report["scores"] if s["missing"]]


@pytest.mark.parametrize(
    ("row", "gone"),
    [("wren,open,2", ["heron"]), ("open,2,x", []), ("wren,2,x", ["heron"]), ("lark,open,2", [])],
)
def test_a_short_row_spoils_only_itself_and_is_never_missing(project, row, gone):
    project.configure(board(url := "https://board.example/a.csv", 'where = { track = "open" }'))
    head = "model,track,score,note\nlark,open,1,x\npipit,open,4,x\n"
    project.replay("scores refresh", {url: f"{head}wren,open,2,x\nheron,open,3,x\n"}, "2026-12-01")
    report = project.replay("scores refresh", {url: f"{head}{row}\n"}, "2026-12-02")
    assert (missing(report), len(report["unknowns"])) == (gone, 1)
    assert values(report) == {"lark": 1, "pipit": 4, "wren": 2, "heron": 3}


@pytest.mark.parametrize("keys", ["", 'subjects = ["lark", "wren, 7B"]'])
@pytest.mark.parametrize("line", ["{name},{score}", "{score},{name}"])
def test_a_long_row_spoils_only_itself_and_is_never_missing(project, keys, line):
    def read(wren, lark, day):
        rows = {"model": "score", "lark": lark, wren: 2}
        body = "".join(line.format(name=n, score=s) + "\n" for n, s in rows.items())
        return project.replay("scores refresh", {url: body}, day)

    project.configure(board(url := "https://board.example/a.csv", keys))
    read('"wren, 7B"', 1, "2026-12-01")
    report = read("wren, 7B", 5, "2026-12-02")
    assert (values(report), missing(report), report["exit"]) == ({"lark": 5, "wren, 7B": 2}, [], 3)
    assert "has 3 cells under 2 columns" in unknowns(report)


def test_a_short_row_gives_one_warning_however_many_scores_it_held(project):
    body = "task,a,b,c\nkiln,1,2,3\nloom,1,2\nmill,4,5,6\n"
    extra = 'transpose = ["task"]\nkey = ["task"]'
    report = collect(project, "csv", body, extra, subject="{_column}", value="{_value}")
    assert (len(report["scores"]), len(report["unknowns"])) == (6, 1)
    assert "the row of 'loom' has 3 cells under 4 columns" in unknowns(report)


def test_a_mean_counts_its_numbers_and_one_bad_row_spoils_it(project):
    body = "model,q,score\na,1,0.1\na,2,0.2\na,2,0.2\na,3,\nb,1,1\nb,2,oops\nc,1,1\nc,2\n"
    report = collect(project, "csv", body, 'mean_over = ["q"]')
    assert (values(report), report["scores"][0]["score"]["sample_size"]) == ({"a": 0.15}, 2)
    assert len(report["unknowns"]) == 2


@pytest.mark.parametrize(("q", "extra"), [(1, ""), (2, 'setup = { hardware = "{gpu}" }')])
def test_a_mean_does_not_mix_setups(project, q, extra):
    body = f"model,q,score,gpu\na,1,1,X\na,{q},2,Y\n"
    assert "apart: gpu" in refusal(project, body, f'mean_over = ["q"]\n{extra}')


def runs(*names):
    files = {INDEX.replace("index", name): {"model": name, "score": 1} for name in names}
    return {INDEX: {"runs": names}, **files}


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        ({INDEX.replace("index", "b"): Answer(status=404)}, "", "b.json was not read: HTTP 404"),
        ({INDEX.replace("index", "b"): "{"}, "", "not valid JSON"),
        ({INDEX: {"runs": ["a", "//other.example/b"]}}, "", "index's own host"),
        ({}, "--max-fetches 2", "1 of its 2 files were not read: the fetch cap"),
        ({INDEX: {"runs": []}}, "", "names no file"),
    ],
)
def test_a_partly_read_index_marks_nothing_missing(project, change, options, reason):
    project.configure(board(INDEX, FILES))
    first = project.replay("scores refresh", runs("a", "b", "c"), "2026-12-01")
    assert (values(first), first["exit"]) == (dict.fromkeys("abc", 1), 0)
    report = project.replay(f"scores refresh {options}", runs("a", "b") | change, "2026-12-02")
    assert (missing(report), report["exit"]) == ([], 3)
    assert reason in unknowns(report)
    assert missing(project.replay("scores refresh", runs("a", "b"), "2026-12-03")) == ["c"]


def test_an_index_that_is_larger_than_the_cap_is_read_in_turns(project):
    project.configure(board(INDEX, FILES))
    for day, read in enumerate(("ab", "cd", "ae", "bc"), 1):
        report = project.replay("scores refresh --max-fetches 3", runs(*"abcde"), f"2026-12-0{day}")
        scores = (each["score"] for each in report["scores"])
        today = [s["subject"]["name"] for s in scores if s["checked_at"] == report["as_of"]]
        assert (today, missing(report), report["exit"]) == (list(read), [], 3)


def test_no_mean_is_taken_of_a_partly_read_index(project):
    project.configure(board(INDEX, f'{FILES}\nmean_over = ["_file"]'))
    report = project.replay("scores refresh --max-fetches 2", runs("a", "b"))
    assert (report["scores"], report["exit"]) == ([], 3)


TASKS = presets()["livebench"]["columns"]["category"]["map"]
MLPERF = (
    "Organization,Availability,Division,SystemType,SystemName,Platform,Model,Scenario,Result,"
    "number_of_nodes,host_processor_model_name,host_processors_per_node,accelerator_model_name,"
    "accelerators_per_node,framework,operating_system,version,Units,weight_data_types\n"
    "Acme,available,closed,edge,B,b,lark,SingleStream,20.5,1,C1,2,G1,8,F,OS,v6.1,Latency (s),fp4"
)
ARENA = {
    "model_name": ["lark", "lark"],
    "rating": [1400.5, 1300.0],
    "vote_count": [90, 9],
    "category": ["overall", "coding"],
    "leaderboard_publish_date": ["2026-11-09"] * 2,
}
EPOCH = "Model version,mean_score,Started at,id\nlark,0.87,2026-06-08T00:20:40.000Z,r1\n"
CODING_ONLY = ",".join("70" if category == "Coding" else "0" for category in TASKS.values())


@pytest.mark.parametrize(
    ("name", "body", "value"),
    [
        ("lmarena", parquet(ARENA), 1400.5),
        ("open-asr", "model,avg,RTFx\nlark,5.78,120\n", 5.78),
        ("epoch-gpqa-diamond", zipped({"gpqa_diamond.csv": EPOCH, "other.csv": ""}), 87),
        ("livebench", f"model,{','.join(TASKS)}\nlark,{CODING_ONLY}\n", 10),
        ("mlperf-inference-v6.1", MLPERF, 20.5),
    ],
    ids=short,
)
def test_a_preset_reads_the_shape_of_its_board(project, name, body, value):
    project.configure(f'[[leaderboard]]\npreset = "{name}"')
    report = project.replay("scores collect", {presets()[name]["url"]: body})
    assert (values(report), report["exit"]) == ({"lark": value}, 0)


def test_a_ledger_knows_a_mapping_by_the_digest_of_the_first_release():
    table = msgspec.convert(with_preset({"preset": "bfcl"}), Leaderboard)
    assert (table.required_setup_fields, digest(table.digested)[:16]) == ((), "e30ce8168dc1e09e")


@pytest.mark.parametrize(("name", "fields"), [("aider-polyglot", ("edit_format",)), ("timm", ())])
def test_a_board_says_what_its_scores_need_of_a_setup(name, fields):
    table = msgspec.convert(with_preset({"preset": name}), Leaderboard)
    body = b"model,top1,img_size,crop_pct,interpolation\nlark,1,2,1,x"
    if fields:
        columns = "model pass_rate_2 edit_format date test_cases versions command"
        body = json.dumps([dict.fromkeys(columns.split(), "1")]).encode()
    (score,) = read_one(table, Response(table.url, 200, {}, body, 0)).scores.values()
    assert Board(name, (Interest(table),), None).required_setup_fields(score.claim) == fields
