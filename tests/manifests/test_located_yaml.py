import pytest

from fetcher.base.errors import FileError
from fetcher.manifests.syntax.located_yaml import parse_documents


@pytest.mark.parametrize(
    "rest",
    [
        "  image:\xa0db",
        "  image:\xa0db\n  user: a",
        "  - image:\xa0db",
        "\xa0\xa0image: db",
        "\xa0 \xa0 - image: db",
    ],
)
def test_a_no_break_space_at_a_key_is_named(rest):
    with pytest.raises(FileError, match=r"^file:2: a no-break space"):
        parse_documents(f"job:\n{rest}\n", "file")


@pytest.mark.parametrize("value", ["Note:\xa0a", "|\n  Note:\xa0a", '"\n  Note:\xa0a"'])
def test_a_no_break_space_in_a_text_is_text(value):
    (document,) = parse_documents(f"job: {value}\n", "file")
    assert document["job"].strip() == "Note:\xa0a"
