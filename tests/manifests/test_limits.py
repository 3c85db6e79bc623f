"""A file past a stated limit is refused, and the message names the limit."""

import pytest

from fetcher.base.errors import FileError
from fetcher.base.validation import (
    MAX_JSON_VALUES,
    MAX_VALUES,
    has_more_values,
    name_lines,
    parse_json,
    parse_toml,
)
from fetcher.ecosystems.rubygems.ruby import calls
from fetcher.manifests.syntax import located_hcl, located_yaml
from fetcher.manifests.syntax.located_hcl import parse_hcl
from fetcher.manifests.syntax.located_json import parse_commented, parse_located
from fetcher.manifests.syntax.located_xml import parse_xml


@pytest.mark.parametrize(
    ("parse", "piece", "times", "limit"),
    [
        (parse_toml, "#\n", MAX_VALUES + 1, "5,000,000 lines and values"),
        (parse_json, "{},", MAX_JSON_VALUES // 2 + 1, "10,000,000 values"),
        (parse_located, "{},", MAX_VALUES // 2 + 1, "5,000,000 lines and values"),
        (parse_commented, "1,", MAX_VALUES + 1, "5,000,000 lines and values"),
        (located_yaml.parse_list, "- a\n", 2**23 + 1, "32 MiB for YAML"),
        (parse_hcl, "a=1\n", 2**20 + 1, "4 MiB for HCL"),
        (parse_hcl, "1,", 500_001, "500,000 lines and values"),
        (lambda *file: parse_xml(*file, "a"), "<a/>", 2**22 + 1, "16 MiB for XML"),
    ],
)
def test_a_file_past_a_limit_is_not_parsed(parse, piece, times, limit):
    with pytest.raises(FileError, match=f"the limit of {limit}"):
        parse(piece * times, "file")


@pytest.mark.parametrize(
    ("text", "values"),
    [('[{"a": 1}, 2]', 3), ('["a,b{[", "\\",,,", "\\\\", 1]', 4), ('[1, "never closed,,,', 2)],
)
def test_marks_in_a_json_string_are_no_values(text, values):
    assert has_more_values(text, values - 1)
    assert not has_more_values(text, values)


def test_a_long_hcl_file_has_a_limit_of_time(monkeypatch):
    text = 'a = "é"\n' * 5000
    assert parse_hcl(text, "file").get("a").text == "é"
    monkeypatch.setattr(located_hcl, "_MOST_CPU_SECONDS", 0)
    with pytest.raises(FileError, match="longer than the limit of 0 s"):
        parse_hcl(text, "file")


def test_yaml_values_are_counted_without_any_alias(monkeypatch):
    monkeypatch.setattr(located_yaml, "MAX_CELLS", 10)
    assert len(located_yaml.parse_list("- a\n" * 9, "file")) == 9
    with pytest.raises(FileError, match="file:10: more than the limit of 10 values"):
        located_yaml.parse_list("- a\n" * 10, "file")


@pytest.mark.parametrize("note", ["'x'", '"""\nname = "not a key"\n"""'])
def test_a_names_line_is_found_past_any_string(note):
    toml = f'[[package]] # name = 1\nnote = {note}\n  name = "a"\n'
    assert list(name_lines(toml, "package")) == [3 + note.count("\n")]


def test_a_gemfile_may_nest_a_hundred_blocks():
    def nested(depth):
        return list(calls("group :a do\n" * depth + "end\n" * depth, "Gemfile"))

    assert max(len(each.inside) for each in nested(100)) == 100
    with pytest.raises(FileError, match=r"Gemfile:101.*limit of 100 levels"):
        nested(101)
