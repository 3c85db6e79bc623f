import pytest

from fetcher.base.errors import FileError
from fetcher.manifests.syntax.located_json import parse_commented

COMMENTED = """// a "quote, and a {
{
  /* two } lines:
  */ "image": "https://host.example/*a*/",
  "f\\u00e9atures": {
    "one": [{"deep": 1},],
    "two" /* : */ : {},
  },
} // the end"""


def test_comments_and_trailing_commas_move_no_line():
    document = parse_commented(COMMENTED, "a.json")
    features = {"one": [{"deep": 1}], "two": {}}
    assert document == {"image": "https://host.example/*a*/", "féatures": features}
    assert (document.line, document.key_lines) == (2, {"image": 4, "féatures": 5})
    assert document["féatures"].key_lines == {"one": 6, "two": 7}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"ééééé": {},\n"b" 1\n\n\n}', "a.json:2: not valid JSON: Missing a colon"),
        ('{\n"a": 1 /* open', "a.json:2: not valid JSON"),
        ('{"a": 1}\n}', "a.json:2: not valid JSON"),
        ("", "empty"),
        ("[]", "holds no JSON object"),
        ('{"a": "\\ud800"}', "not valid JSON"),
        pytest.param("[" * 100_000, "nested too deep", id="deep"),
    ],
)
def test_a_broken_file_gives_its_place(text, message):
    with pytest.raises(FileError, match=message):
        parse_commented(text, "a.json")
