"""The provider is the one that an id is given to."""

import pytest

from tests.models.listing import listed


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", 'Groq().chat.completions.create(model="wren")', {"groq/wren"}),
        ("a.py", 'ChatTogether(model_name="openai/gpt-oss-20b")', {"together/openai/gpt-oss-20b"}),
        ("a.py", 'ChatGroq(model="mistral-saba-24b")', {"groq/mistral-saba-24b"}),
        ("a.py", 'Agent(model=Groq(id="wren-9"), name="pipit-2")', {"groq/wren-9"}),
        (
            "a.py",
            'boto3.client("bedrock-runtime", "eu-west-1").converse(modelId="wren.w-v1:0")',
            {"bedrock/wren.w-v1:0"},
        ),
        ("a.py", 'Mistral().chat.complete(model="wren-9")', {"mistral/wren-9"}),
        (
            "a.py",
            'genai.Client(vertexai=True).models.generate_content(model="gemini-9")',
            {"vertex/gemini-9"},
        ),
        (
            "a.py",
            'genai.Client(vertexai=False).models.generate_content(model="gemini-9")',
            {"gemini/gemini-9"},
        ),
        ("a.py", 'cerebras_client.chat.completions.create(model="wren-9")', {"cerebras/wren-9"}),
        ("a.py", 'init_chat_model("wren-9", model_provider="groq")', {"groq/wren-9"}),
        (
            "a.py",
            """
            ChatGroq(model="wren-9"
            def broken(:
            """,
            {"groq/wren-9"},
        ),
        (
            "a.ts",
            'generateText({ model: groq("wren-9"), tools: [{ name: "search-v2" }] })',
            {"groq/wren-9"},
        ),
        (
            "A.java",
            'AzureOpenAiChatModel.builder().deploymentName("gpt-4").build();',
            {"azure/gpt-4"},
        ),
        (
            "a.cs",
            """
            var c = new AzureOpenAIClient(uri, key);
            var chat = c.GetChatClient("gpt-4");
            """,
            {"azure/gpt-4"},
        ),
        (
            "a.rb",
            """
            client = Groq::Client.new
            client.chat(parameters: { model: "wren-9" })
            """,
            {"groq/wren-9"},
        ),
        (
            "a.php",
            """
            $c = new GroqClient($key);
            $c->chat()->create(['model' => 'wren-9']);
            """,
            {"groq/wren-9"},
        ),
    ],
)
def test_an_id_is_its_clients(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            """
            FAST = os.getenv("FAST", "wren-9")
            SMART: str = "gpt-4"
            one, two = 1, 2
            client = Groq()
            other = OpenAI()
            def ask():
                client.chat.completions.create(model=FAST)
                other.chat.completions.create(model=SMART)
            """,
            {"groq/wren-9", "openai/gpt-4"},
        ),
        (
            "a.py",
            """
            class First:
                def __init__(self, model="gpt-4"):
                    self.client = AzureOpenAI()
                    self.model = model
                def ask(self):
                    request = {"model": self.model}
                    return self.client.chat.completions.create(**request)
            class Second:
                def ask(self):
                    self.client = OpenAI()
                    return self.client.chat.completions.create(model="gpt-5")
            """,
            {"azure/gpt-4", "openai/gpt-5"},
        ),
        (
            "a.py",
            """
            client = AzureOpenAI()
            client.chat.completions.create(model="gpt-4")
            client = OpenAI()
            client.chat.completions.create(model="gpt-5")
            """,
            {"azure/gpt-4", "openai/gpt-5"},
        ),
        (
            "a.py",
            """
            def connect():
                return instructor.patch(Groq())
            def ask(client, name):
                client.chat.completions.create(model=name)
            ask(connect(), "wren-9")
            """,
            {"groq/wren-9"},
        ),
        (
            "a.py",
            """
            NAMES = ["wren-8", "wren-9"]
            async def main():
                async with AsyncGroq() as client:
                    [await client.chat.completions.create(model=each) for each in NAMES]
            """,
            {"groq/wren-8", "groq/wren-9"},
        ),
        (
            "a.py",
            """
            parser.add_argument("--model", default="wren-9")
            def main(args, client: Cerebras):
                client.chat.completions.create(model=args.model)
            """,
            {"cerebras/wren-9"},
        ),
        (
            "a.py",
            """
            MODELS = {"local": "command-r", "remote": "gpt-4"}
            ChatOllama(model=MODELS["local"])
            """,
            {"command-r: own server", "openai/gpt-4"},
        ),
        (
            "a.ts",
            """
            const NAME = process.env.NAME ?? "wren-9"
            export class Bot {
              private readonly client: Client
              constructor() { this.client = new Groq({ apiKey }) }
              async ask(text: string): Promise<string> {
                const clean = text.replace(/[`'(]/g, `${a ? `'` : ""}`)
                return await this.client.chat.completions
                  .create({ model: NAME })
              }
            }
            """,
            {"groq/wren-9"},
        ),
    ],
)
def test_a_client_and_an_id_meet_through_variables(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            """
            if cloud:
                client = AzureOpenAI()
            else:
                client = OpenAI()
            client.chat.completions.create(model="gpt-4")
            """,
            {"azure/gpt-4", "openai/gpt-4"},
        ),
        (
            "a.py",
            """
            if cloud:
                client = AzureOpenAI()
                name = "gpt-4"
            else:
                client = OpenAI()
                name = "gpt-5"
            client.chat.completions.create(model=name)
            """,
            {"azure/gpt-4", "openai/gpt-5"},
        ),
    ],
)
def test_a_model_that_several_clients_may_get_is_each_ones(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            """
            from groq import Error, Client as C
            C().chat.completions.create(model="wren-9")
            """,
            {"groq/wren-9"},
        ),
        (
            "a.py",
            """
            from vertexai.generative_models import (
                GenerativeModel,
            )
            GenerativeModel("gemini-9")
            """,
            {"vertex/gemini-9"},
        ),
        (
            "a.py",
            """
            import google.generativeai as genai
            genai.GenerativeModel("wren-9")
            """,
            {"gemini/wren-9"},
        ),
        (
            "a.ts",
            """
            import Client from "together-ai"
            new Client().images.create({ model: "a/Wren" })
            """,
            {"together/a/Wren"},
        ),
        (
            "a.ts",
            """
            import { vertex as v } from "@ai-sdk/google-vertex"
            v("gemini-9")
            """,
            {"vertex/gemini-9"},
        ),
        (
            "a.js",
            """
            const Client = require("groq-sdk")
            new Client().audio.create({ model: "wren-9" })
            """,
            {"groq/wren-9"},
        ),
    ],
)
def test_an_import_says_whose_client_a_name_is(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            'OpenAI(base_url="https://api.x.ai/v1").responses.create(model="wren-9")',
            {"xai/wren-9"},
        ),
        (
            "a.py",
            """
            URL = os.getenv("URL", "https://api.groq.com/openai/v1")
            ChatOpenAI(model="openai/gpt-oss-20b", openai_api_base=URL)
            """,
            {"groq/openai/gpt-oss-20b"},
        ),
        ("a.py", 'ChatOpenAI(model="wren-9", base_url=os.environ["GROQ_URL"])', {"groq/wren-9"}),
        ("a.py", 'ChatOpenAI(model="gpt-4", base_url=os.getenv("URL"))', {"openai/gpt-4"}),
        (
            "a.py",
            'completion(model="openai/llama-9", api_base="https://api.cerebras.ai/v1")',
            {"cerebras/llama-9"},
        ),
        (
            "a.py",
            """
            openai.api_type = "azure"
            openai.ChatCompletion.create(engine="gpt-4")
            """,
            {"azure/gpt-4"},
        ),
        (
            "a.py",
            """
            os.environ["OPENAI_API_BASE"] = "https://api.groq.com/v1"
            ChatOpenAI(model="wren-9")
            """,
            {"groq/wren-9"},
        ),
        (
            "a.py",
            """
            BASE = "https://api.perplexity.ai"
            body = {"model": "wren-9"}
            requests.post(f"{BASE}/chat/completions", data=json.dumps(body))
            """,
            {"perplexity/wren-9"},
        ),
        (
            "a.ts",
            """
            await fetch("https://api.groq.com/openai/v1/chat/completions", {
              body: JSON.stringify({ model: "wren-9" }),
            })
            """,
            {"groq/wren-9"},
        ),
        (
            "a.ts",
            """
            const baseURL = "https://api.groq.com/openai/v1"
            new ChatOpenAI({ model: "wren-8", configuration: { baseURL } })
            const host = createOpenAI({ baseURL })
            host("wren-9")
            """,
            {"groq/wren-8", "groq/wren-9"},
        ),
        (
            "a.go",
            """
            func main() {
                config := openai.DefaultConfig(key)
                config.BaseURL = "https://api.groq.com/openai/v1"
                client := openai.NewClientWithConfig(config)
                reply, err := client.CreateChatCompletion(ctx, openai.Request{Model: "wren-9"})
            }
            """,
            {"groq/wren-9"},
        ),
        (
            "A.java",
            """
            var model = OpenAiChatModel.builder()
                .modelName("wren-9")
                .baseUrl("https://api.groq.com/openai/v1")
                .build();
            """,
            {"groq/wren-9"},
        ),
        (
            "a.sh",
            """
            curl https://api.groq.com/openai/v1/chat/completions \\
              -d '{
                "model": "wren-9"
              }'
            """,
            {"groq/wren-9"},
        ),
    ],
)
def test_a_base_url_outranks_the_client(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            ".env",
            """
            AZURE_OPENAI_MODEL=gpt-4
            GROQ_MODEL="wren"
            OPENAI_MODEL=gpt-5
            MODEL=o3
            """,
            {"azure/gpt-4", "groq/wren", "openai/gpt-5", "openai/o3"},
        ),
        (
            ".env",
            """
            LLM_PROVIDER=groq
            LLM_MODEL=wren-9
            EMBEDDING_MODEL=text-embedding-3-small
            """,
            {"groq/wren-9", "openai/text-embedding-3-small"},
        ),
        (
            ".env",
            """
            OPENAI_BASE_URL=https://api.groq.com/openai/v1
            OPENAI_MODEL=wren-9
            """,
            {"groq/wren-9"},
        ),
        ("a.yml", "a:\n\tprovider: groq\nb:\n\tmodel: gpt-4", {"openai/gpt-4"}),
        ("a.bicep", "param modelName string = 'gpt-4'", {"azure/gpt-4"}),
        ("a.js", 'x = { id: "bot-1", provider: "groq", model: "wren-9" }', {"groq/wren-9"}),
        ("groq/models.py", 'ALL = ["llama-9"]', {"groq/llama-9"}),
        ("a.py", 'name = os.getenv("GROQ_MODEL", "wren-9")', {"groq/wren-9"}),
        ("a.js", 'export default process.env.GROQ_MODEL || "wren-9"', {"groq/wren-9"}),
        (
            "a.ts",
            '[{ provider: "Groq", name: "wren-9" }, { provider: "openai", id: "gpt-4" }]',
            {"groq/wren-9", "openai/gpt-4"},
        ),
        (
            "a.json",
            '{"llm": {"provider": "groq", "config": {"model": "wren-9"}}, "model": "gpt-4"}',
            {"groq/wren-9", "openai/gpt-4"},
        ),
        (
            "a.toml",
            """
            [llm.groq]
            models = [
              "wren-9",
            ]
            [llm.openai]
            model = "gpt-4"
            """,
            {"groq/wren-9", "openai/gpt-4"},
        ),
        (
            "a.ini",
            """
            [cerebras]
            model = wren-9
            """,
            {"cerebras/wren-9"},
        ),
        (
            "a.properties",
            """
            spring.ai.azure.openai.chat.options.model=gpt-4
            spring.ai.openai.model=gpt-5
            """,
            {"azure/gpt-4", "openai/gpt-5"},
        ),
        (
            "a.properties",
            """
            spring.ai.openai.base-url=https://api.groq.com
            spring.ai.openai.chat.options.model=wren-9
            """,
            {"groq/wren-9"},
        ),
        (
            "a.yml",
            """
            azure:
              openai:
                model: gpt-4
            openai:
              model: gpt-5
            """,
            {"azure/gpt-4", "openai/gpt-5"},
        ),
        (
            "a.yml",
            """
            openai:
              base-url: https://api.groq.com
              chat:
                model: wren-9
            """,
            {"groq/wren-9"},
        ),
        (
            "a.yml",
            """
            env:
              - name: GROQ_MODEL
                value: wren-9
            model: ${AZURE_MODEL:-gpt-4}
            """,
            {"groq/wren-9", "azure/gpt-4"},
        ),
        (
            "a.yml",
            """
            {{- if .Values.on }}
            model: {{ .Values.model | default "gpt-4" }}
            {{- end }}
            """,
            {"openai/gpt-4"},
        ),
        (
            "a.tf",
            """
            resource "azurerm_cognitive_deployment" "chat" {
              name = "gpt-4"
              model {
                name = "gpt-5"
              }
            }
            variable "groq_model" {
              default = "wren-9"
            }
            """,
            {"azure/gpt-5", "groq/wren-9"},
        ),
        (
            "a.bicep",
            """
            param chat string = 'gpt-5'
            resource d 'Microsoft.CognitiveServices/accounts/deployments@2024-10-01' = {
              properties: {
                model: { format: 'OpenAI', name: chat }
              }
            }
            """,
            {"azure/gpt-5"},
        ),
    ],
)
def test_a_setting_goes_by_its_name_its_path_and_its_neighbours(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            """
            if host == "groq":
                model = "wren-9"
            elif host != "azure":
                model = "gpt-4"
            """,
            {"groq/wren-9", "openai/gpt-4"},
        ),
        (
            "a.ts",
            """
            switch (host) {
              case "azure":
                return make("gpt-4")
              default:
                return make("gpt-5")
            }
            """,
            {"azure/gpt-4", "openai/gpt-5"},
        ),
        (
            "a.py",
            """
            class GroqProvider(Base):
                default_model = "wren-9"
            """,
            {"groq/wren-9"},
        ),
    ],
)
def test_a_branch_or_a_class_for_one_host_speaks_for_its_ids(project, name, text, expected):
    assert listed(project, {name: text}) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.py",
            """
            backup = AzureOpenAI()
            ChatOpenAI(model="gpt-4")
            ask(model="gpt-5")
            """,
            {"openai/gpt-4", "openai/gpt-5"},
        ),
        ("a.py", 'azure_expert = Agent(model="gpt-4")', {"openai/gpt-4"}),
        (
            "a.py",
            """
            BASE_URL = "https://shop.example"
            MODEL = "gpt-4"
            """,
            {"openai/gpt-4"},
        ),
        (
            "a.py",
            'requests.post("https://shop.example/api/ask", json={"model": "gpt-4"})',
            {"openai/gpt-4"},
        ),
        (
            "a.py",
            """
            draft = Groq().chat.completions.create(model="wren")
            judge(draft, model="gpt-4")
            """,
            {"groq/wren", "openai/gpt-4"},
        ),
        (
            ".env",
            """
            OLLAMA_BASE_URL=http://localhost:11434
            AZURE_OPENAI_KEY=
            MODEL=gpt-4
            """,
            {"openai/gpt-4"},
        ),
    ],
)
def test_a_word_elsewhere_in_the_file_takes_no_id(project, name, text, expected):
    assert listed(project, {name: text}) == expected


def test_options_from_another_branch_do_not_reach_an_id(project):
    text = """
        if cloud:
            options = {"api_base": os.getenv("AZURE_API_BASE")}
        else:
            name = "gpt-4"
            options = {}
        completion(model=name, **options)
    """
    assert listed(project, {"a.py": text}) == {"openai/gpt-4"}


def test_a_users_provider_can_name_its_clients_addresses_and_wrappers(project):
    project.configure(
        """
        [[provider]]
        name = "openrouter"
        deprecation_page = "https://router.example/notices"
        clients = ["Switchboard"]
        base_urls = ["*.router.example"]
        wrappers = ['^tuned/([\\w-]+)/']
        """
    )
    text = """
        Switchboard().ask(model="wren-7")
        ChatOpenAI(model="openai/gpt-4", base_url="https://eu.router.example/v1")
        ask(model="openrouter/wren-8")
        ask(model="tuned/wren-9/a1")
    """
    expected = {f"openrouter/{each}" for each in ("wren-7", "openai/gpt-4", "wren-8", "wren-9")}
    assert listed(project, {"a.py": text}) == expected


def test_a_wrapper_without_a_group_is_refused(project):
    project.configure('[[provider]]\nname = "groq"\nwrappers = ["tuned/.*"]')
    assert "needs one group" in project.refuses("freshness list")


def test_a_type_of_cloudformation_is_no_model(project):
    project.write("a.yaml", "Resources:\n  SageMakerModel:\n    Type: AWS::SageMaker::Model\n")
    report = project.json("freshness list")
    assert (report["items"], report["skipped"]) == ([], [])
