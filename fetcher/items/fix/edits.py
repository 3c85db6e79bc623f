"""Where a pin is written at its place, and what goes there instead. In doubt, it is left."""

import re
from collections.abc import Iterator

from fetcher.items.fix.comments import code_of, without_xml_comments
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
_ANCHOR = re.compile(r"[:-]\s+&[\w-]+\s")
_ONE_VALUE = re.compile(
    r"""[\s{-]*["']?(?:[a-z-]*version|runs-on|[Rr]untime|toolchain)["']?\s*:\s*["']?[a-z-]*"""
)
_NUMBERS = re.compile(r"(v?)(\d+(?:\.\d+)*)((?:\.[xX*])*)")
_KEY = re.compile(r"""[\w"']\s*:\s""")
_END_IN_A_POM = r"</(?:dependency|plugin|parent|extension|path)>|<(?:exclusions|conf|artifactId)"
_LINES_OF_AN_ENTRY = 12
_SDK = re.compile(r'(?i:"version")\s*:\s*"(?P<it>(?P<cycle>\d+\.\d+)\.\d[\w.-]*)"')
_ELSEWHERE = "its version is not written out beside its name, or has a checksum or a build"


def is_plain(item: Item, to: str) -> bool:
    """Whether upstream's text is one word of the kind that it stands for."""
    plain = _MODEL if item.kind == "model" else _TAG if item.kind == "repository" else _VERSION
    plain = _IMAGE_TAG if item.purl_type == "docker" else plain
    return ".." not in to and bool(plain.fullmatch(to))


def edits_at(file: TextFile, line: int, scanned: ScannedItem, to: str) -> list[Edit]:
    item = scanned.item
    if item.kind == "model":
        return [_model(file, line, item, to)]
    if _is_yaml(file) and _ANCHOR.search(code_of(file, line)):
        raise Unsafe("it has a YAML anchor, through which others may share it")
    if item.purl_type == "docker":
        return [_image(file, line, item, scanned.facts.ref_of(to))]
    if item.kind == "repository":
        return list(_ref(file, line, item, to, scanned.facts.latest_ref))
    if item.identity == "pkg:generic/dotnet" and file.name == "global.json":
        return [_dotnet_sdk(file, line, to)]
    if item.identity == "pkg:generic/dotnet" and file.name.endswith(("proj", "props", "targets")):
        raise Unsafe("the SDK, the images and the packages have to move with a target framework")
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
    code, name = code_of(file, line), re.escape(old)
    route = r"(?:[\w.:/*-]+[/:.])?"
    quoted = rf"""(["'`]){route}(?P<it>{name})\\?\1"""
    bare = rf"""(?:^|[\s=\[,\ufeff]|:-){route}(?P<it>{name})(?=$|[\s,;\]}}"'\\])"""
    in_quotes, others = list(re.finditer(quoted, code)), re.finditer(bare, code)
    # Beside a quoted id a bare one is only a word of a sentence, unless it is assigned.
    found = in_quotes + [each for each in others if not in_quotes or each[0].startswith("=")]
    return _one(found, line, to, "it is a part of a longer name there, such as a fine-tune's")


def _image(file: TextFile, line: int, item: Item, offered: str | None) -> Edit:
    if not (offered and is_plain(item, offered)):
        raise Unsafe("its registry offered no tag to move to in the last check")
    tag, _, digest = offered.partition("@")
    code, old = code_of(file, line), re.escape(item.pinned_version or "")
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
    pin, code = item.pinned_version or "", code_of(file, line)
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
    elif whole == code and _is_yaml(file) and _KEY.search(code):  # in a block, `#` is text
        yield Edit(line, len(whole.rstrip()), len(whole), f" # {to}")


def _is_like(word: str, tag: str) -> bool:
    one, other = schemes.tag(word), schemes.tag(tag)
    return bool(one and other and one.family == other.family)


def _runtime(file: TextFile, line: int, item: Item, to: str) -> Edit:
    pin, code = item.pinned_version or "", code_of(file, line)
    name = rf"(?:{_BEFORE}|(?<={re.escape(item.name)}-))"
    edit = _one(list(re.finditer(rf"{name}(?P<it>{re.escape(pin)}){_AFTER}", code)), line, to)
    before = code[: edit.start]
    is_condas = re.fullmatch(rf"\s*- {re.escape(item.name)}\s*==?\s*", before)
    if _is_yaml(file) and not (_ONE_VALUE.fullmatch(before) or is_condas):
        raise Unsafe("it is in a list or a variable, which other jobs may share")
    if not _is_yaml(file) and _has_other_versions(file, code, edit):
        raise Unsafe("it is one of several versions, which may be there to be tested")
    if file.path.endswith((".tf", ".tofu", ".properties")) and item.name != "aws-lambda":
        raise Unsafe("other settings go with this version")
    return _as_text(file, edit._replace(text=_spelt_like(pin, to)))


def _has_other_versions(file: TextFile, code: str, edit: Edit) -> bool:
    if file.name == ".python-version":
        return sum(len(code_of(file, n + 1).split()) for n in range(len(file.lines))) > 1
    if file.name == ".tool-versions":
        return len(code.split()) > 2
    before, after = code[: edit.start], code[edit.end :]
    return bool(re.search(r"""["'],\s*["']$""", before) or re.match(r"""["'],\s*["']\d""", after))


def _dotnet_sdk(file: TextFile, line: int, to: str) -> Edit:
    """SDKs are not numbered as .NET is, but each cycle starts with an SDK that ends in 100."""
    if re.search(r'(?i)"rollForward"\s*:\s*"disable"', "".join(file.lines)):
        raise Unsafe("`rollForward` allows only this SDK, so choose the new one yourself")
    found, cycle = list(_SDK.finditer(code_of(file, line))), re.fullmatch(r"(\d+\.\d+)[\d.]*", to)
    if not cycle or any(each["cycle"] == cycle[1] for each in found):
        raise Unsafe(f"no SDK is known for {to}")
    return _one(found, line, f"{cycle[1]}.100")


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
    pin, code = re.escape(item.pinned_version or ""), code_of(file, line)
    if item.purl_type == "maven" and file.path.endswith(".xml"):
        version = rf"<version>\s*(?P<it>{pin})\s*</version>"
        return _in_entry(file, line, "<artifactId>", version, _END_IN_A_POM, to)
    name = rf"{_BEFORE}(?i:{_name_in(file, item)})(?![\w.-])"
    # Between the two stand only extras, marks and a key such as `version`.
    between = r"""(?:\s*\[[^\]]*])?(?:[\s"'=:@(){,\[]|(?i:version(?:Override)?))++"""
    # What follows is a build or a checksum, but for Maven's classifier and extension.
    after = "" if item.purl_type == "maven" else "(?![=:@])"
    found = list(re.finditer(rf"{name}{between}(?P<it>{pin}){_AFTER}{after}", code))
    if item.purl_type == "nuget" and not found:
        version = rf"""\b(?i:version(?:Override)?)"?\s*[=:>]\s*["']?\[?(?P<it>{pin}){_AFTER}"""
        return _in_entry(file, line, f"""["']{name}["']""", version, r"/>|</?\w*Package|}", to)
    if file.name == "package.json" and found and _is_overridden(file, item):
        raise Unsafe("an override in the same file has to move with it")
    return _as_text(file, _one(found, line, to))


def _name_in(file: TextFile, item: Item) -> str:
    """A pattern for what stands before a package's version."""
    if file.path.endswith((".tf", ".tofu")):  # its place is the line of its version
        return "version"
    if item.purl_type == "npm":
        return f"(?<!/){re.escape(item.name)}"
    group, _, last = item.name.rpartition("/")
    spelt = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", last)))
    if item.purl_type != "maven":
        return spelt
    # Gradle's variables are often named after an artifact, and never with its group.
    artifact = rf"""["':,\s]+(?:name\s*[:=]\s*["'])?{spelt}"""
    is_plugin = last == f"{group}.gradle.plugin"
    return rf"""(?<=["']){re.escape(group)}{"" if is_plugin else artifact}"""


def _is_overridden(file: TextFile, item: Item) -> bool:
    """npm refuses an override that differs from the pin, and the others install the override."""
    table = r'"(?:overrides|resolutions)"\s*:\s*\{(?:[^{}]|\{[^{}]*+\})*?'
    return bool(re.search(rf'{table}"{re.escape(item.name)}"\s*:\s*"[^$]', "".join(file.lines)))


def _in_entry(file: TextFile, line: int, start: str, version: str, end: str, to: str) -> Edit:
    """The version between the name on that line and the end of its entry. Each is a pattern."""
    text = without_xml_comments("".join(file.lines[line - 1 : line + _LINES_OF_AN_ENTRY]))
    name = _one(list(re.finditer(f"(?P<it>{start})", text.partition("\n")[0])), line, to)
    entry = text[: name.end] + re.split(end, text[name.end :])[0]
    edit = _one(list(re.compile(version).finditer(entry, name.end)), line, to)
    margin = text.rfind("\n", 0, edit.start) + 1
    return Edit(line + text.count("\n", 0, margin), edit.start - margin, edit.end - margin, to)


def _one(found: list[re.Match[str]], line: int, text: str, if_none: str = _ELSEWHERE) -> Edit:
    if len(found) != 1:
        raise Unsafe("it is written more than once on that line" if found else if_none)
    return Edit(line, *found[0].span("it"), text)


def _as_text(file: TextFile, edit: Edit) -> Edit:
    """YAML reads a bare 3.10 as the number 3.1."""
    is_whole_value = re.search(r":\s+$", file.line(edit.line)[: edit.start])
    if _is_yaml(file) and is_whole_value and re.fullmatch(r"\d+\.\d*0", edit.text):
        return edit._replace(text=f'"{edit.text}"')
    return edit


def _is_yaml(file: TextFile) -> bool:
    return file.path.lower().endswith((".yml", ".yaml"))
