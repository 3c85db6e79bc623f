"""The values that Terraform's `helm_release` gives a chart, as far as they may name a registry."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fetcher.base.errors import InputError
from fetcher.manifests.base import Project
from fetcher.manifests.kubernetes import layers
from fetcher.manifests.syntax.located_hcl import Block
from fetcher.manifests.syntax.located_yaml import Table
from fetcher.manifests.terraform_modules import blocks_in, parsed
from fetcher.manifests.terraform_texts import FILLER, UNKNOWN, Term, Texts
from fetcher.manifests.terraform_values import Keys, values_of

_SETTERS = ("set", "set_sensitive", "set_string", "set_wo")
# The ends of the paths that hold a whole image, and of those that say where one lies.
_AN_IMAGE = re.compile(r"(?i)(?:image|\bimages\.[^.]+)$")
_ITS_HOME = re.compile(
    r"(?i)(?:registry|repo|repository|\bhub|image)(?:[._]?(?:name|host|url|server|prefix))?$"
)
_ELSEWHERE = f"unknown.internal/{FILLER}"


class Release(NamedTuple):
    charts: set[str]  # their names or folders; empty if the files do not hold them
    values: Table  # only those that name a private host
    is_a_stand_in: bool = False  # for a host that only a run knows


def releases_in(file: Block, project: Project) -> list[Block]:
    """A `helm_template` takes the same arguments."""
    blocks = (*blocks_in(file, "resource", project), *blocks_in(file, "data", project))
    return [each for each in blocks if each.labels[:1] in (["helm_release"], ["helm_template"])]


def with_a_private_host(file: str, project: Project) -> Iterator[Release]:
    with suppress(InputError):  # its own reader says what is wrong
        for block in releases_in(project.once(parsed, file), project):
            sources = Texts(project, layers.names_a_private_host)
            charts = _charts(block, sources, project)
            given = [*_values(block, sources), *_set(block, sources)]
            if unknown := list(filter(None, map(_with_stand_ins, given))):
                yield Release(charts, layers.merged(*unknown), is_a_stand_in=True)
            # Which layer wins may be up to a condition, so a private registry always does.
            if private := list(filter(None, map(layers.only_private, given))):
                yield Release(charts, layers.merged(*private))


def _with_stand_ins(values: Table, keys: Keys = ()) -> Table:
    """A private host wherever only a run knows an image's registry or name. A tag is neither."""
    kept: list[Table] = []
    for key, value in values.items():
        path = ".".join((*keys, key))
        if isinstance(value, Table):
            kept.append(_with_stand_ins(value, (*keys, key)))
        elif _ITS_HOME.search(path) or _AN_IMAGE.search(path):
            home, _, last = str(value).rpartition("/")
            if UNKNOWN in home or UNKNOWN in re.split("[:@]", last)[0]:
                tag = f":{FILLER}" if _AN_IMAGE.search(path) else ""
                kept.append(layers.under((*keys, key), _ELSEWHERE + tag))
    return layers.merged(*kept)


def _charts(block: Block, sources: Texts, project: Project) -> set[str]:
    known = values_of(block.get("chart"), block, project)
    texts = [each.text for each in known if each]
    if not all(known):
        texts += sources.texts(Term(block.get("chart"), block))
    names = {posixpath.basename(each.rstrip("/")) for each in texts}
    return set() if names & {FILLER, UNKNOWN, ".", "..", ""} else names


def _values(block: Block, sources: Texts) -> Iterator[Table]:
    for keys, text in sources.leaves(Term(block.get("values"), block)):
        # A text inside an object may be a document too, which a function decodes.
        documents = layers.documents(text, block.place.path) if not keys or "\n" in text else []
        yield from (layers.under(keys, each) for each in documents)
        if keys and not documents:
            yield layers.under(keys, text)


def _set(block: Block, sources: Texts) -> Iterator[Table]:
    """Blocks up to version 2 of the provider, and a list from version 3."""
    dynamic = [each for each in block.blocks("dynamic") if set(each.labels) & set(_SETTERS)]
    entries = [each for setter in _SETTERS for each in block.blocks(setter)]
    entries += (each for outer in dynamic for each in outer.blocks("content"))
    terms = [Term({key: each.get(key) for key in ("name", "value")}, block) for each in entries]
    terms += (Term(block.get(setter), block) for setter in _SETTERS)
    terms += (Term(each.get("for_each"), block) for each in dynamic)
    for part in (part for term in terms for part in sources.parts(term)):
        leaves = list(sources.leaves(part))
        # Either an entry with its `name` and its `value`, or a map from the one to the other.
        names = {keys[:-1]: text for keys, text in leaves if keys[-1:] == ("name",)}
        for keys, text in leaves:
            path = names.get(keys[:-1]) if keys[-1:] == ("value",) else None
            if path or (keys and keys != ("name",)):
                yield layers.nested({path or ".".join(keys): text})
