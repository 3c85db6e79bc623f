"""What an identifier or a string in a program is, judged by its spelling."""

import re
from functools import lru_cache

from fetcher.manifests.outlines.base import Entry, Group

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAMES_A_MODEL = re.compile(
    r"(?:^| )(?:model|llm)s?(?: (?:name|id|identifier|slug|arn|list|choice|option)s?)?(?: \d+)?$"
)
_NAMES_A_DEPLOYMENT = re.compile(r"(?:^| )(?:deployment|engine)(?: name| id)?$")
# Calls that return or pass on their argument.
_GETTER = re.compile(
    r"(?:^| )(?:get|getenv|env|var|fetch|setdefault|pop|config|property|variable|setting|string"
    r"|or|else|default|coalesce)$"
)
_CARRIER = re.compile(
    r"(?:^| )(?:field|getattr|parametrize|dict|list|tuple|set|of|str|stringify|dumps|encode"
    r"|marshal|freeze|cast|some|ptr|literal|optional|enum|option|argument|selectbox|radio|dropdown"
    r"|choice|input|state|ref|request|params|command|options|builder|build|from|buffer|reader"
    r"|return|await|in)$"
)
_ID = re.compile(r"[a-zA-Z@][\w./:@*-]{0,200}\w")
_FILE = re.compile(
    r"(?i)\.(?:[jt]sx?|json\w?|ya?ml|toml|md|txt|py|png|svg|jpe?g|webp|html|csv|log|pdf|xml|zip"
    r"|gguf|bin|pth?|ckpt|onnx|safetensors|pkl|joblib|h5|tflite|glb|gltf|obj|fbx|stl|usdz)$|://"
)
_PLACEHOLDER = re.compile(
    r"(?i)(?<![a-z])(?:your|my|some|test|fake|mock|dummy|example|placeholder|unknown|invalid|foo"
    r"|bar|todo|x{3,}|changeme|nonexistent|path)(?![a-z])"
    r"|(?:^|[:/])(?:(?:default|custom|new|other|auto|none|null|true|false|string|model|name|id|llm)[_-]?)+\w?$"
)
# A key must not reach a report.
_SECRET = re.compile(r"(?i)[a-z\d]{24}|^sk-|(?<![a-z])(?:key|token|secret)(?![a-z])")
_VARIABLE_OR_CLASS = re.compile(r"[A-Z_]+|[a-z]+(?:_[a-z]+)+|(?:\w+[.:]+)+[A-Za-z_]+")
_NAMED_AFTER_A_MODEL = re.compile(
    r"-(?:api|app|backups?|bot|cli|client|demo|deployment|key|proxy|results?|sdk|server|tokenizer)$"
)
_FAMILY = re.compile(
    r"(?i)llama|qwen|gemma|gpt|m[ia][sx]tral|deepseek|claude|gemini|grok|whisper|kimi|minimax|llava"
    r"|embed-|embedding-|rerank|-instruct|-chat|diffusion|minilm|\b(?:phi|glm|flux|bge|tts|voyage)"
    r"|bert\b|[-:x][\d.]{1,4}b\b"
)
_ABOUT_AI = frozenset(
    {"llm", "ai", "chat", "completion", "completions", "embed", "embedding", "embeddings"}
    | {"messages", "prompt", "tokens", "transcriptions", "speech", "agent", "rerank"}
)
_ABOUT_HARDWARE = frozenset(
    {"car", "vehicle", "device", "phone", "camera", "printer", "sensor", "cpu", "gpu", "hardware"}
    | {"make", "brand", "manufacturer", "serial", "year", "firmware", "sku"}
)


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name[-120:]))


@lru_cache(maxsize=8192)
def phrase(name: str) -> str:
    """The last segment of a dotted name, as lower-case words."""
    return " ".join(words(name.rpartition(".")[2]))


def names_a_model(name: str) -> bool:
    return bool(_NAMES_A_MODEL.search(" ".join(words(name))))


def names_a_deployment(name: str) -> bool:
    return bool(_NAMES_A_DEPLOYMENT.search(phrase(name)))


def is_getter(group: Group) -> bool:
    """`getenv("NAME", "default")` and its like."""
    return group.kind == "call" and bool(_GETTER.search(phrase(group.name)))


def passes_value_on(group: Group) -> bool:
    """Whether a value in it is still that value outside, and not something made from it."""
    if group.kind != "call" or not group.name:
        return True
    # `F` wraps a field in Go's clients.
    is_field = group.name.endswith(".F")
    return is_field or is_getter(group) or bool(_CARRIER.search(phrase(group.name)))


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text)) and not _FILE.search(text)


def is_unmistakable(model: str) -> bool:
    """`claude-code`, `command` and `o3` are other things too."""
    has_version = len(model) > 4 and re.search(r"\d|-latest$", model)
    return bool(has_version) and not _NAMED_AFTER_A_MODEL.search(model)


def is_versioned(text: str) -> bool:
    """Whether it has a version and a separator, as `lark-2` does."""
    return is_unmistakable(text) and bool(re.search("[-/:]", text)) and not is_not_a_model(text)


def is_secret(text: str) -> bool:
    return bool(_SECRET.search(text)) and not text.startswith("arn:")


def is_not_a_model(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text) or _VARIABLE_OR_CLASS.fullmatch(text)) or is_secret(text)


def has_family_name(text: str) -> bool:
    return bool(_FAMILY.search(text))


def is_ai_model(text: str, entry: Entry) -> bool:
    """For the value of a "model" that nobody claims, which may as well be a car's or a table's."""
    group, around = entry.group, list(entry.outward())[:3]
    siblings = group.entries[:20] if group.kind in ("call", "table") else []
    names = [*(each.group.name for each in around), *(each.key for each in (*around, *siblings))]
    nearby = {word for name in names for word in words(name)}
    if has_family_name(text):
        return True
    if nearby & _ABOUT_AI and (not text.isalpha() or nearby & {"completions", "messages"}):
        return True
    return is_versioned(text) and text.islower() and not nearby & _ABOUT_HARDWARE
