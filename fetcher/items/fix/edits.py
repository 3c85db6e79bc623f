"""Where a pin is written at its place, and what goes there instead. In doubt, it is left."""

import re
from collections.abc import Iterator

from fetcher.items.fix.diff import Edit, TextFile, Unsafe
from fetcher.items.scanned import ScannedItem
from fetcher.models.in_source import spelling
from policies.items.item import Item
from policies.versions import schemes

# All that upstream can put into a file. None of it ends a string, a word or a line anywhere.
_VERSION = re.compile(r"(?=.*\d)[A-Za-z0-9][A-Za-z0-9._+!-]{0,127}")
_TAG = re.compile(r"\w[\w./+-]{0,127}", re.ASCII)
_IMAGE_TAG = re.compile(r"\w[\w.-]{0,127}(?:@sha(?:256|512):[0-9a-f]{64,128})?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_MODEL = re.compile(r"[\w@](?!.*//)[\w./:@-]{0,198}\w", re.ASCII)

_BEFORE, _AFTER = r"(?<![\w.+-])", r"(?![\w.+*-])"
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*'|(?<!\S)(#|//|<!--)""")
_ANCHOR = re.compile(r"[:-]\s+&[\w-]+\s")
_ONE_VALUE = re.compile(
    r"""[\s{-]*["']?(?:[a-z-]*version|runs-on|[Rr]untime|toolchain)["']?\s*:\s*["']?[a-z-]*"""
)
_NUMBERS = re.compile(r"(v?)(\d+(?:\.\d+)*)((?:\.[xX*])*)")
_END_OF_ENTRY = re.compile(r"</(?:dependency|plugin|parent|extension|path)>|<(?:exclusions|conf)")
_ELSEWHERE = "no plain pin is written there: a shared variable or a checksum may hold it"


def is_plain(item: Item, to: str) -> bool:
    """Whether upstream's text is one word of the kind that it stands for."""
    plain = _MODEL if item.kind == "model" else _TAG if item.kind == "repository" else _VERSION
    plain = _IMAGE_TAG if item.purl_type == "docker" else plain
    return ".." not in to and bool(plain.fullmatch(to))


def edits_at(file: TextFile, line: int, scanned: ScannedItem, to: str) -> list[Edit]:
    item = scanned.item
    if item.kind == "model":
        return [_model(file, line, item, to)]
    if _is_yaml(file) and _ANCHOR.search(_code(file, line)):
        raise Unsafe("it has a YAML anchor, through which others may share it")
    if item.purl_type == "docker":
        return [_image(file, line, item, scanned.facts.ref_of(to))]
    if item.kind == "repository":
        return list(_ref(file, line, item, to, scanned.facts.latest_ref))
    return [(_runtime if item.purl_type == "generic" else _package)(file, line, item, to)]


def _model(file: TextFile, line: int, item: Item, to: str) -> Edit:
    old, provider = item.identity, item.served_by
    if item.purl_type or not provider:
        raise Unsafe("another repository's model has its own files and settings")
    if provider.has_deployments:
        raise Unsafe("the name may be a deployment's, which has to be made first")
    if "embed" in old.lower():
        raise Unsafe("another embedding model needs the stored vectors computed again")
    if not spelling.is_id(to) or (provider.claim(old) and not provider.claim(to)):
        raise Unsafe(f"its successor is not spelt like an id of {provider.name}")
    if provider.as_listed(to) == to:  # a route or a region stays
        old = provider.as_listed(old)
    code, name = _code(file, line), re.escape(old)
    route = r"(?:[\w.:/*-]+[/:.])?"
    quoted = rf"""(["'`]){route}(?P<it>{name})\\?\1"""
    bare = rf"""(?:^|[\s=\[,\ufeff]|:-){route}(?P<it>{name})(?=$|[\s,\]}}"'\\])"""
    found = list(re.finditer(quoted, code)) or list(re.finditer(bare, code))
    return _one(found, line, to, "it is a part of a longer name there, such as a fine-tune's")


def _image(file: TextFile, line: int, item: Item, offered: str | None) -> Edit:
    if not (offered and is_plain(item, offered)):
        raise Unsafe("its registry offered no tag to move to in the last check")
    tag, _, digest = offered.partition("@")
    code, old = _code(file, line), re.escape(item.pinned_version or "")
    name = re.escape(item.name.rpartition("/")[2])
    with_digest = rf"(?P<it>{old}(?P<digest>@\w+:[0-9a-fA-F]+)?){_AFTER}"
    found = list(re.finditer(rf"{_BEFORE}{name}:{with_digest}", code))
    key = r"""^[\s-]*(?:tag|newTag|imageTag|image_tag):\s*["']?"""
    if not found:
        found = list(re.finditer(key + with_digest, code))
        if found and not found[0]["digest"] and any(use.digest for use in item.uses):
            raise Unsafe("its digest is written apart from its tag")
    if found and found[0]["digest"] and not digest:
        raise Unsafe("the new tag's digest was not read; run `freshness check`")
    return _as_text(file, _one(found, line, offered if found and found[0]["digest"] else tag))


def _ref(file: TextFile, line: int, item: Item, to: str, commit: str | None) -> Iterator[Edit]:
    pin, code = item.pinned_version or "", _code(file, line)
    before = r"""(?:@|\b(?:rev|ref)["']?\s*[:=]\s*["']?)"""
    found = list(re.finditer(rf"{before}(?P<it>{re.escape(pin)}){_AFTER}(?!/)", code))
    if not commit:
        if re.fullmatch("[0-9a-fA-F]{7,64}", pin) and not pin.isdigit():
            raise Unsafe("no one commit is known for it to move to")
        yield _as_text(file, _one(found, line, to))
        return
    if not _COMMIT.fullmatch(commit):
        raise Unsafe("what upstream names in its place is not a commit")
    yield _one(found, line, commit)
    whole = file.line(line)
    words = list(re.compile(r"[\w./+-]+(?<!\.)").finditer(whole, len(code)))
    # A bare number is a tag only if it is the whole comment.
    tags = (w for w in words if _is_like(w[0], to) and not (w[0].isdigit() and words[1:]))
    if named := next(tags, None):
        yield Edit(line, named.start(), named.end(), to)
    elif whole == code and _is_yaml(file):
        yield Edit(line, len(whole.rstrip()), len(whole), f" # {to}")


def _is_like(word: str, tag: str) -> bool:
    one, other = schemes.tag(word), schemes.tag(tag)
    return bool(one and other and one.family == other.family)


def _runtime(file: TextFile, line: int, item: Item, to: str) -> Edit:
    pin, code = item.pinned_version or "", _code(file, line)
    name = rf"(?:{_BEFORE}|(?<={re.escape(item.name)}-))"
    edit = _one(list(re.finditer(rf"{name}(?P<it>{re.escape(pin)}){_AFTER}", code)), line, to)
    before = code[: edit.start]
    is_condas = re.fullmatch(rf"\s*- {re.escape(item.name)}\s*==?\s*", before)
    if _is_yaml(file) and not (_ONE_VALUE.fullmatch(before) or is_condas):
        raise Unsafe("it is in a list or a variable, which other jobs may share")
    if file.path.endswith((".tf", ".tofu", ".properties")) and item.name != "aws-lambda":
        raise Unsafe("other settings go with this version")
    return _as_text(file, edit._replace(text=_spelt_like(pin, to)))


def _spelt_like(pin: str, to: str) -> str:
    """`3.9` moves to `3.14`, and `v18.x` to `v24.x`: a pin that floats still does."""
    old, new = _NUMBERS.fullmatch(pin), _NUMBERS.fullmatch(to.partition("+")[0])
    if old and new:
        moved = old[1] + ".".join(new[2].split(".")[: old[2].count(".") + 1]) + old[3]
        if moved != pin:
            return moved
    elif re.sub(r"[\d.]+", "0", pin) == re.sub(r"[\d.]+", "0", to):
        return to
    raise Unsafe(f"{to} is not spelt like the pin")


def _package(file: TextFile, line: int, item: Item, to: str) -> Edit:
    pin, code = re.escape(item.pinned_version or ""), _code(file, line)
    group, _, last = item.name.rpartition("/")
    spelt = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", last)))
    if item.purl_type == "maven":
        if file.path.endswith(".xml"):
            return _in_a_pom(file, line, pin, to)
        # Gradle's variables are often named after an artifact, and never with its group.
        artifact = rf"""["':,\s]+(?:name\s*[:=]\s*["'])?{spelt}"""
        is_plugin = last == f"{group}.gradle.plugin"
        spelt = rf"""(?<=["']){re.escape(group)}{"" if is_plugin else artifact}"""
    elif file.path.endswith((".tf", ".tofu")):  # its place is the line of its version
        spelt = "version"
    name = rf"{_BEFORE}(?i:{spelt})(?![\w.-])"
    # Between the two stand only extras, marks and a key such as `version`.
    between = r"""(?:\s*\[[^\]]*])?(?:[\s"'=:@(){,\[]|(?i:version(?:Override)?))++"""
    found = list(re.finditer(rf"{name}{between}(?P<it>{pin}){_AFTER}(?![=:@])", code))
    return _as_text(file, _one(found, line, to))


def _in_a_pom(file: TextFile, line: int, pin: str, to: str) -> Edit:
    """The version that follows the artifact's id, within its entry."""
    for number in range(line, min(line + 6, len(file.lines) + 1)):
        own, *rest = _END_OF_ENTRY.split(_code(file, number))
        if own.count("<artifactId>") != (number == line):
            break
        if "<version>" in own:
            found = re.finditer(rf"<version>\s*(?P<it>{pin})\s*</version>", own)
            return _one(list(found), number, to)
        if rest:
            break
    raise Unsafe(_ELSEWHERE)


def _one(found: list[re.Match[str]], line: int, text: str, if_none: str = _ELSEWHERE) -> Edit:
    if len(found) != 1:
        raise Unsafe("it is written more than once on that line" if found else if_none)
    return Edit(line, *found[0].span("it"), text)


def _as_text(file: TextFile, edit: Edit) -> Edit:
    """YAML reads a bare 3.10 as the number 3.1."""
    is_bare = file.line(edit.line)[edit.start - 1 : edit.start].isspace()
    if _is_yaml(file) and is_bare and re.fullmatch(r"\d+\.\d*0", edit.text):
        return edit._replace(text=f'"{edit.text}"')
    return edit


def _code(file: TextFile, line: int) -> str:
    """The line up to its comment."""
    text = file.line(line)
    return next((text[: m.start()] for m in _STRING_OR_COMMENT.finditer(text) if m[1]), text)


def _is_yaml(file: TextFile) -> bool:
    return file.path.lower().endswith((".yml", ".yaml"))
