"""Who serves which AI model, and on which page they announce its end."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from msgspec import Struct, field


class Provider(Struct, frozen=True, kw_only=True):
    name: str
    deprecation_page: str
    id_patterns: tuple[str, ...] = ()  # ids that are this provider's unless another is named
    aliases: tuple[str, ...] = ()
    resells: bool = False  # it also serves ids that its patterns do not cover
    other_pages: Mapping[str, str] = field(default_factory=dict)  # by id pattern
    routing_prefix: str = ""  # a pattern for the start of an id that its page leaves out
    has_deployments: bool = False  # users call its models by names of their own
    clients: Mapping[str, str] = field(default_factory=dict)  # a maker -> the sign of our client

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    def page_for(self, model: str) -> str:
        pages = (url for pattern, url in self.other_pages.items() if _matches(model, pattern))
        return next(pages, self.deprecation_page)

    def as_listed(self, model: str) -> str:
        return re.sub(f"^(?:{self.routing_prefix})", "", model)

    def claim(self, model: str) -> int:
        """How closely its patterns fit an id; 0 if none does."""
        listed = self.as_listed(model)
        fitting = (p for p in self.id_patterns if _matches(listed, p))
        return max((1 + len(re.sub(r"\[.*?]|\*", "", p)) for p in fitting), default=0)


def _matches(model: str, pattern: str) -> bool:
    return fnmatchcase(model.lower(), pattern.lower())


def _globs(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_VERTEX = "https://docs.cloud.google.com"
_AZURE = "https://learn.microsoft.com/en-us/azure/ai-foundry"
_FOUNDRY_PAGE = f"{_AZURE}/concepts/model-lifecycle-retirement"

BUILT_IN = (
    Provider(
        name="openai",
        deprecation_page="https://developers.openai.com/api/docs/deprecations.md",
        id_patterns=_globs(
            "gpt-3.5-* gpt-[4-9]* gpt-image-* gpt-audio* gpt-realtime* chatgpt-*-latest o1 o3 "
            "o1-* o3-* o4-* codex-mini* dall-e-* sora-[0-9]* whisper-1 tts-1* text-embedding-3-* "
            "text-embedding-ada-* text-moderation-* omni-moderation* text-davinci-* text-curie-* "
            "text-babbage-* text-ada-* code-davinci-* code-cushman-* babbage-002 davinci-002 "
            "computer-use-preview*"
        ),
        aliases=("text-completion-openai",),
    ),
    Provider(
        name="anthropic",
        deprecation_page="https://platform.claude.com/docs/en/about-claude/model-deprecations.md",
        id_patterns=("claude-*",),
    ),
    Provider(
        name="gemini",
        deprecation_page="https://ai.google.dev/gemini-api/docs/deprecations",
        id_patterns=_globs(
            "gemini-* imagen-[0-9]* veo-[0-9]* lyria-* embedding-001 embedding-gecko-* "
            "text-embedding-004"
        ),
        aliases=("google", "google_genai", "google_gla"),
        routing_prefix="models/",
    ),
    Provider(
        name="vertex",
        deprecation_page=f"{_VERTEX}/gemini-enterprise-agent-platform/models/model-versions",
        id_patterns=_globs(
            "claude-*@* text-bison* chat-bison* code-bison* textembedding-gecko* "
            "imagegeneration@* imagetext@* text-embedding-005 text-multilingual-embedding-*"
        ),
        aliases=("vertex_ai", "vertex_ai_beta", "vertexai", "google_vertex"),
        clients={
            "gemini": r"VertexAI|import vertexai|from vertexai|vertexai\W+[Tt]rue"
            r"|aiplatform\.googleapis|@ai-sdk/google-vertex",
            "anthropic": r"AnthropicVertex",
        },
        resells=True,
        other_pages={
            "claude-*": f"{_VERTEX}/vertex-ai/generative-ai/docs/deprecations/partner-models"
        },
    ),
    Provider(
        name="bedrock",
        deprecation_page="https://docs.aws.amazon.com/bedrock/latest/userguide/model-lifecycle.html",
        id_patterns=_globs(
            "anthropic.claude-* amazon.nova-* amazon.titan-* amazon.rerank-* meta.llama* "
            "cohere.command* cohere.embed-* cohere.rerank-* mistral.*-* ai21.j* stability.s*-* "
            "twelvelabs.*-*"
        ),
        aliases=("aws", "bedrock_converse"),
        resells=True,
        routing_prefix=r"(?:converse/|invoke/)?(?:(?:us|us-gov|eu|apac|jp|au|ca|global)\.)?",
    ),
    Provider(
        name="azure",
        deprecation_page=f"{_AZURE}/openai/concepts/model-retirements",
        id_patterns=("gpt-35-*",),
        aliases=("azure_openai", "azure_ai", "azure_foundry"),
        has_deployments=True,
        clients={
            "openai": r"Azure\w*OpenAI|AZURE_OPENAI|\.openai\.azure\.com"
            r"|azurerm_cognitive_|Microsoft\.CognitiveServices"
        },
        resells=True,
        other_pages=dict.fromkeys(
            ("phi-*", "*llama-*", "mi[ns]*tral-*", "cohere-*", "deepseek-*", "ai21-*", "jais-*"),
            _FOUNDRY_PAGE,
        ),
    ),
    Provider(
        name="cohere",
        deprecation_page="https://docs.cohere.com/docs/deprecations.md",
        id_patterns=_globs(
            "command command-r* command-a-* command-light* command-nightly embed-english-* "
            "embed-multilingual-* embed-v[0-9]* c4ai-* rerank-english-* rerank-multilingual-* "
            "rerank-v[0-9]*"
        ),
        aliases=("cohere_chat",),
    ),
    Provider(
        name="groq", deprecation_page="https://console.groq.com/docs/deprecations.md", resells=True
    ),
    Provider(
        name="mistral",
        deprecation_page="https://docs.mistral.ai/models",
        id_patterns=_globs(
            "mistral-tiny* mistral-small* mistral-medium* mistral-large* mistral-embed* "
            "mistral-ocr* mistral-saba* mistral-moderation* open-mi[sx]tral-* open-codestral-* "
            "ministral-* magistral-* codestral-* devstral-* pixtral-* voxtral-*"
        ),
    ),
    Provider(
        name="xai", deprecation_page="https://docs.x.ai/developers/models", id_patterns=("grok-*",)
    ),
)
