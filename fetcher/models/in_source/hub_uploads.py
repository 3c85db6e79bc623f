"""Where a file names a repository that it makes private on the Hugging Face Hub."""

import re
from collections.abc import Iterator

from fetcher.manifests.outlines.base import BLOCKS, Entry, Group, Text
from fetcher.models.in_source.hub_ids import HubIds
from fetcher.models.in_source.spelling import phrase
from fetcher.models.in_source.variables import function_name

MAKES_PRIVATE = re.compile(r"""private(?:[\\"'\]]* *[=:]|_repo)|--private""")

_OF_THE_TRAINER = "hub_private_repo"
_NAMES_IT = re.compile(r"(?:hub |hf )?repo(?: id| name)?|hub model id")
_WRITES = re.compile(r"(?:upload|push)\b|(?:save|create|update) .*\b(?:hub|repo|commit|branch)\b")
_COMMENT = re.compile(r"(?m)(?:^|\s)#.*")
_PRIVATE_OPTION = re.compile(r"--(?:hub.)?private(?:.repo)?(?![\w-]|[ =]+(?i:false))")
_COMMAND = re.compile(r"\b(?:huggingface-cli|hf) +(?:upload[\w-]*|repos? +(?:create|settings)) ")
_WORD = re.compile(r"""(?:\$\{\{[^{}]*+\}\}|[^\s"'\\=])++""")
_TAKES_NO_VALUE = re.compile(r"--(?:private|exist.ok|quiet|yes|create-pr)|-\w")


def made_private(file: Group, hub: HubIds) -> Iterator[Entry]:
    """The arguments and settings that give such a name, whatever takes them."""
    for group in (file, *(each for entry in file.walk() for each in entry.groups)):
        named = [each for each in group.entries if _NAMES_IT.fullmatch(phrase(each.key))]
        if hub.is_on(_OF_THE_TRAINER, group):
            ids = [each for each in group.entries if each.key == "hub_model_id"]
            yield from ids or (each for each in group.entries if each.key == "output_dir")
        elif group.kind not in BLOCKS and not _is_a_definition(group):
            arguments = named or _unnamed(group)
            if arguments and hub.is_on("private", group, or_passed_on=True):
                yield from arguments


def _unnamed(call: Group) -> list[Entry]:
    """The id is first, unless the model is."""
    if call.kind != "call" or not _WRITES.match(phrase(call.name)):
        return []
    unnamed = [each for each in call.entries if not each.key]
    return unnamed[:1] + [each for each in unnamed[1:] if "/" in "".join(each.texts)]


def _is_a_definition(call: Group) -> bool:
    return bool(call.name and call.owner and call.name in map(function_name, call.owner.groups))


def in_commands(text: str, file: Group) -> Iterator[Entry]:
    """The same for a command line. An outline leaves out its bare words."""
    for line in re.split(r"\n|&&|;", _COMMENT.sub("", text).replace("\\\n", " ")):
        if _PRIVATE_OPTION.search(line):
            command = _COMMAND.search(line)
            words = _WORD.findall(line[command.end() :] if command else line)
            for before, word in zip(["", *words], words, strict=False):
                is_value = before.startswith("-") and not _TAKES_NO_VALUE.fullmatch(before)
                is_it = _NAMES_IT.fullmatch(phrase(before)) if is_value else command
                if is_it and not word.startswith("-"):
                    yield Entry(file, "", [Text(word, 0)])
                    break
