"""What loads from the Hugging Face Hub, and which names are repositories there and not folders."""

import re
from typing import Literal, NamedTuple

from fetcher.manifests.base import Project
from fetcher.models.in_source import spelling

HubKind = Literal["model", "dataset"]


class Loader(NamedTuple):
    """A function that downloads a repository."""

    name: str  # a pattern for the last part of its name
    position: int | None = 0  # of the id among its arguments, if it needs no keyword
    kind: HubKind = "model"
    owner: str = ""  # of an id that names none
    module: str = ""  # that it must come from, where other libraries use its name


LOADERS = (
    Loader("from_pretrained|hf_hub_download|hf_hub_url|snapshot_download|from_pretrained_keras"),
    Loader("load_lora_weights|load_adapter|load_ip_adapter|load_textual_inversion"),
    Loader("SentenceTransformer", owner="sentence-transformers"),
    Loader("CrossEncoder", owner="cross-encoder"),
    Loader(
        r"(?:HuggingFace|SentenceTransformers?)\w*Embed\w+", None, owner="sentence-transformers"
    ),
    Loader(r"(?:Chat)?HuggingFace\w+|from_model_id|(?:Async)?InferenceClient|VLLM", None),
    Loader("pipeline", 1, module="transformers"),
    Loader("LLM|(?:Async)?EngineArgs", module="vllm"),
    Loader("load", module="mlx_lm"),
    Loader("load_dataset(?:_builder)?", kind="dataset", module="datasets"),
)
ID_KEYWORDS = re.compile(
    r"\w*name_or_path|(?:repo|model|peft_model)_id|model(?:_name)?|path|tokenizer"
)
# They copy the Hub's functions, for a store of their own.
OTHER_STORES = re.compile(r"(?:modelscope|paddle\w+|openmind\w*|nemo|fairseq|funasr|aistudio\w*)\b")
LIBRARIES = re.compile(
    r"\b(?:from|import) (?:transformers|sentence_transformers|diffusers|huggingface_hub"
    r"|vllm|peft|trl|unsloth|langchain_huggingface|datasets import (?:\w+, )*load_dataset)\b"
)

ONLY_LOCAL = "local_files_only"
UPLOADS = re.compile(r"(?:upload_\w+|push_to_hub|create_(?:repo|commit|branch))$")

_NAME = re.compile(r"(?:[A-Za-z\d][\w-]{1,95}/)?\w(?:[\w.-]{0,94}\w)?", re.ASCII)
# No model has been published without an owner since these.
LEGACY_MODEL = re.compile(
    r"(?:(?:distil)?(?:bert|roberta)|xlm-roberta|albert|camembert|xlnet)-(?:base|x*large)"
    r"(?:-(?:(?:un)?cased|v[12]|multilingual|chinese|german|dbmdz|whole|word|masking|distilled"
    r"|finetuned(?=-(?:squad|mrpc|sst-2-english|conll0))|squad|mrpc|sst-2-english|mnli"
    r"|openai-detector|conll0[23]-[a-z]+))*"
    r"|(?:distil)?gpt2|gpt2-(?:medium|large|xl)|openai-gpt|t5-(?:small|base|large|3b|11b)"
    r"|xlm-[mc]lm-[\w-]+|transfo-xl-wt103"
)
# `load_dataset` takes these for the format of local files.
_FORMATS = frozenset(
    {"json", "jsonl", "csv", "tsv", "text", "parquet", "arrow", "pandas", "sql", "xml", "hdf5"}
    | {"webdataset", "imagefolder", "audiofolder", "videofolder", "pdffolder", "generator"}
)
_FOLDER = re.compile(
    r"(?i)(?:(?:saved|local|trained|pre-?trained|fine-?tuned|merged|final|best|base|hf|my|your)[_-]?)?"
    r"(?:models?|check_?points?|ckpts?|weights?|out(?:put)?s?|results?|runs?|logs?|data(?:sets?)?"
    r"|cache|te?mp|path|dir|save[ds]?|exps?|experiments?|artifacts|assets|configs?|adapters?|loras?"
    r"|pre-?trained|tokenizers?|user(?:name)?|org(?:anization)?|owner|namespace|name|local|src|hf"
    r"|application|train|tests?|foo|x{3,})(?:[_-](?:dir|path|zoo|weights|cache|name|id)s?|_?\d+)?"
    r"|(?:my|your|some)[_-].*"
)
# A number is the patch size in a name such as `ViT-B/32`.
_NO_REPOSITORY = re.compile(
    r"(?i)\d+|checkpoint-\d+|(?:my|your)[_-].*|(?:model|repo)(?:[_-]?(?:name|id))?"
)


def repository(text: str, loader: Loader) -> str | None:
    """The repository that the loader would take the text for, going by its spelling."""
    if not _NAME.fullmatch(text) or not spelling.is_id(f"a{text}") or "--" in text:
        return None
    owner, _, name = text.rpartition("/")
    if _FOLDER.fullmatch(owner or name) or _NO_REPOSITORY.fullmatch(name):
        return None
    if owner or (loader.kind == "model" and LEGACY_MODEL.fullmatch(name)):
        return text
    if loader.kind == "dataset":
        return None if name in _FORMATS else name
    is_published = re.search(r"-.*\d|-(?:base|large)\b|^LaBSE$", name)
    return f"{loader.owner}/{name}" if loader.owner and is_published else None


def folders(project: Project) -> set[str]:
    """Every folder that holds one of the project's files."""
    found = set()
    for name in project.files:
        while (name := name.rpartition("/")[0]) and name not in found:
            found.add(name)
    return found


def uses_the_hub(project: Project) -> bool:
    code = (name for name in project.files if name.endswith((".py", ".ipynb")))
    return any(LIBRARIES.search(text) for _, text in project.readable(code))
