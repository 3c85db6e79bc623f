"""The less usual ways in which a build shows that a name may be private."""

import json
import sys

import pytest
from msgspec.structs import replace

from fetcher.ecosystems import ECOSYSTEMS
from fetcher.items.watched_items import model_search
from fetcher.manifests.base import Project
from fetcher.manifests.discovery import read_manifests
from fetcher.models.providers import providers_of
from fetcher.settings import load_settings
from policies.items.coverage import Skipped

CORP = "https://repo.corp.example"
GRADLE = '\ndependencies { implementation("com.acme:secret:1.0") }'
CSPROJ = (
    "<Project><PropertyGroup>{}</PropertyGroup><ItemGroup>"
    '<PackageReference Include="Acme.Secret" Version="1.0.0"/></ItemGroup></Project>'
)
FEED = (
    f'<configuration><packageSources><add key="c" value="{CORP}"/></packageSources></configuration>'
)
NEEDS = {"name": "shop/cart", "require": {"acme/secret": "^1"}}
HOST = {"repositories": [{"type": "composer", "url": CORP}, {"type": "path", "url": "p/*"}]}
CHART = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
DEPENDS = CHART + "dependencies:\n- {{name: secret, version: 1.0.0, repository: '{}'}}"
VALUES = "image: {repository: acme/secret, tag: '1.0'}\n"
POD = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - image: {}\n"
ENVIRONMENT = "channels: [acme]\ndependencies: [secret=1.0]"
LOADS = 'from transformers import AutoModel\nAutoModel.from_pretrained("acme/secret-7b")\n'
OFFLINE = LOADS.replace('7b"', '7b", local_files_only=True')
PLAIN_PUB = {"b/pubspec.yaml": "dependencies: {secret: ^1.0.0}"}
FROM_GIT = "{secret: {git: 'git@git.example:acme/a.git'}}"
PUB_LOCK = "packages: {{secret: {{source: {}, version: 1.0.0, description: {{url: '{}'}}}}}}"
MODULE = 'module "a" {{ source = "{}" }}'
PLAIN_MODULE = {"b/main.tf": MODULE.format("github.com/acme/secret?ref=v1.0.0")}
FLAT = "repositories { flatDir { dirs 'libs' } }"
IN_LAYOUT = "repo/com/acme/secret/1.0/secret-1.0.pom"
PROVIDER = 'terraform {\n required_providers {\n a = { source = "acme/secret" }\n }\n}'
MOVED = "image: {registry: registry.internal}"
PLUGIN = 'plugins { id "com.corp.conventions" version "1.0" }\n'
CENTRAL = "repositories { mavenCentral() }"
PRIVATE_PLUGINS = f"pluginManagement {{ repositories {{ maven {{ url '{CORP}' }} }} }}\n"
ONLY_SETTINGS = (
    "dependencyResolutionManagement { repositoriesMode = RepositoriesMode.FAIL_ON_PROJECT_REPOS\n"
    f"{CENTRAL} }}"
)
WRAPPER = "gradle/wrapper/gradle-wrapper.properties"
RENAMED = "image: {repository: registry.internal/a}"
RELEASE = "apiVersion: a.example/v1\nkind: Release\nspec:\n  chart: shop\n  {}"
POM = (
    "<project><repositories><repository><url>file://${project.basedir}/repo</url></repository>"
    "</repositories><dependencies><dependency><groupId>com.acme</groupId>"
    "<artifactId>secret</artifactId><version>1.0</version></dependency></dependencies></project>"
)
NAMES_IT = 'MODEL_ID = "acme/secret-7b"\n'


def offline(argument, before=""):
    call = f"AutoModel.from_pretrained({argument}, local_files_only=True)"
    return {"load.py": f"from transformers import AutoModel\n{before}{call}\n"}


def mirror(body, kind="network"):
    overrides = 'dev_overrides {\n "a/b" = "/c"\n }'
    text = f"provider_installation {{\n {overrides}\n {kind}_mirror {{\n {body}\n }}\n}}"
    return {"main.tf": PROVIDER, ".terraformrc": text}


def overridden(text):
    return {"Chart.yaml": CHART, "values.yaml": VALUES, "env/prod.yaml": text}


def two_charts(files):
    other = {"cart/Chart.yaml": CHART.replace("shop", "cart")}
    return {"shop/Chart.yaml": CHART, "shop/values.yaml": VALUES, **other, **files}


def chart(prefix, values=""):
    template = POD.format(f'"{prefix}/{{{{ .Values.image.repository }}}}"')
    return {"Chart.yaml": CHART, "values.yaml": VALUES + values, "templates/pod.yaml": template}


def held_back(root):
    """The private names that a check knows, as `ask` takes them."""
    project = Project(root, load_settings(root, ECOSYSTEMS), ECOSYSTEMS)
    manifests = read_manifests(project, model_search(project, providers_of(project.settings)))
    items = (e.item for m in manifests.manifests for e in m.found if isinstance(e, Skipped))
    return {
        replace(item, pinned_version="1.0.0", range=None).id
        for item in items
        if item and item.purl_type and "secret" in item.name.lower()
    }


def listed(project, files):
    for name, text in files.items():
        project.write(name, text)
    return project.json("freshness list")


@pytest.mark.parametrize(
    "files",
    [
        *(
            {"build.gradle": each + GRADLE}
            for each in (
                f'repositories.add(repositories.maven {{ url = uri("{CORP}") }})',
                f'repositories {{ mavenCentral {{ url = uri("{CORP}") }} }}',
                f'repositories {{ maven {{ url "{CORP}/m?token=hunter2" }} }}',
                'repositories { maven { url "gcs://bucket/${rootDir.name}" } }',
                f'apply from: "{CORP}/repositories.gradle"',
                'artifactory { resolve { repository { repoKey = "libs" } } }',
            )
        ),
        {"a.csproj": CSPROJ.format(f"<RestoreSources>$(Feed);{CORP}</RestoreSources>")},
        {"a.csproj": CSPROJ.format(r"<RestoreSources>\\server\feed</RestoreSources>")},
        {
            "a.csproj": CSPROJ.format(r"<RestoreConfigFile>$(Top)\ci\a.config</RestoreConfigFile>"),
            "ci/a.config": FEED,
        },
        {"src/a.csproj": CSPROJ.format(""), ".nuget/NuGet.Config": FEED},
        {"a.csproj": CSPROJ.format(""), "ci.sh": f"nuget sources Add -Name a -Source {CORP}"},
        {
            "a/a.csproj": CSPROJ.format(""),
            "a/nuget.config": FEED,
            "b/b.csproj": CSPROJ.format("").replace("Acme.Secret", "acme.secret"),
        },
        {"composer.json": json.dumps(HOST), "p/cart/composer.json": json.dumps(NEEDS)},
        {"composer.json": json.dumps(NEEDS), "ci.sh": f"composer config repo.a composer {CORP}"},
        chart("registry.internal"),
        chart("{{ .Values.registry }}"),
        chart("{{ .Values.registry }}", "registry: registry.internal"),
        {
            "base/pod.yaml": POD.format("secret:1.0"),
            "live/kustomization.yaml": "images: [{name: secret, newName: registry.internal/a}]",
        },
        {"Chart.yaml": DEPENDS.format("oci://12.dkr.ecr.us-east-1.amazonaws.com/charts")},
        {"Chart.yaml": DEPENDS.format("https://me:hunter2@charts.example/a?key=hunter2")},
        {"a.py": LOADS, "Dockerfile": f"FROM scratch\nENV HF_ENDPOINT={CORP}"},
        {"a.py": LOADS, "b.py": f'os.environ["HF_ENDPOINT"] = "{CORP}"'},
        {"environment.yml": ENVIRONMENT, ".condarc": f"custom_multichannels: {{acme: [{CORP}/a]}}"},
        {"environment.yml": ENVIRONMENT, "ci.sh": f"conda config --add channels {CORP}/a"},
        {"environment.yml": f"dependencies:\n- {CORP}/t/hunter2/a::secret=${{V}}"},
        {
            "pubspec.yaml": "dependencies: {secret: ^1.0.0}",
            "pubspec_overrides.yaml": f"dependency_overrides: {{secret: {{hosted: '{CORP}'}}}}",
        },
        {"a.py": OFFLINE},
        {"a.py": LOADS, "b.py": 'model.push_to_hub("acme/secret-7b", private=True)'},
        {"a.py": LOADS, "b.py": NAMES_IT + "api.create_repo(repo_id=MODEL_ID, private=True)"},
        {"a.py": LOADS, "b.py": 'Options(hub_model_id="acme/secret-7b", hub_private_repo=True)'},
        {"a.py": LOADS, "b.yaml": "hub_model_id: acme/secret-7b\nhub_private_repo: true"},
        {"a.yaml": "model_name_or_path: acme/secret-7b\nlocal_files_only: true"},
        {"a.py": 'os.environ["HF_HUB_OFFLINE"] = "1"\n' + LOADS},
        {"a.js": 'env.allowRemoteModels = false\nAutoModel.from_pretrained("acme/secret-7b")'},
        {"a.py": LOADS.replace('7b"', '7b", model_kwargs={"local_files_only": True}')},
        {"a.py": NAMES_IT, **offline("NAME", "from a import MODEL_ID as NAME\n")},
        {"a.py": NAMES_IT, **offline("settings.model_id")},
        {"a.yaml": "model: acme/secret-7b", **offline('settings["model"]')},
        {"a.env": "HF_MODEL=acme/secret-7b", **offline('os.getenv("HF_MODEL")')},
        {"a.py": NAMES_IT + "load(MODEL_ID)", **offline("name", "def load(name):\n    return ")},
        {
            "a.py": NAMES_IT,
            "b.py": "from a import MODEL_ID\nEncoder(name=MODEL_ID)",
            **offline("name", "class Encoder(Base):\n  def __init__(self, name: str):\n    "),
        },
        {
            "a.py": 'parser.add_argument("--base-model", default="acme/secret-7b")',
            **offline("args.base_model"),
        },
        {"a.py": NAMES_IT + "def chosen():\n    return MODEL_ID", **offline("chosen()")},
        {"a.py": 'import transformers\nTrainingArguments(hub_model_id="acme/secret-7b")'},
        {
            "Pipfile": f'[[source]]\nurl = "{CORP}"\n[packages]\nsecret = "*"',
            "requirements.txt": "secret==1",
        },
        {**overridden(MOVED), "values.yaml": VALUES.replace("acme/", "")},
        {"a.py": "LOCAL = True\n" + OFFLINE.replace("=True", "=LOCAL")},
        {"a.py": LOADS, "b.py": OFFLINE, "freshness.toml": 'exclude_paths = ["b.py"]'},
        {"a/pubspec.yaml": f"dependencies: {FROM_GIT}", **PLAIN_PUB},
        {"a/pubspec.yaml": f"dependency_overrides: {FROM_GIT}", **PLAIN_PUB},
        {"a/pubspec.lock": PUB_LOCK.format("git", CORP), **PLAIN_PUB},
        *(
            {"a/main.tf": MODULE.format(source), **PLAIN_MODULE}
            for source in (
                "git@github.com:acme/secret.git?ref=v2.0.0",
                "git::ssh://git@github.com/acme/secret.git",
                "git::https://me:hunter2@github.com/acme/secret?ref=v2.0.0",
            )
        ),
        {
            "a/main.tf": MODULE.format("git@git.example:acme/secret.git?ref=v1"),
            "b/main.tf": MODULE.format("git::https://git.example/acme/secret?ref=v1"),
        },
        {"build.gradle": FLAT + GRADLE, "libs/secret-1.0.jar": ""},
        {"build.gradle": FLAT + GRADLE, "libs/secret.aar": "", ".gitignore": "libs"},
        *(
            {
                "build.gradle": f"repositories {{ maven {{ url {url} }} }}{GRADLE}",
                IN_LAYOUT: "",
                ".gitignore": "repo",
            }
            for url in (
                '"$rootDir/repo"',
                '"file://${project.rootDir}/repo"',
                "= uri('./repo')",
                "file('repo')",
                "'file:///no/such/folder'",
                "'../elsewhere'",
            )
        ),
        {
            "settings.gradle": f"pluginManagement {{ repositories {{ maven('{CORP}') }} }}",
            "gradle/libs.versions.toml": '[libraries]\na = "com.acme:secret:1.0"',
        },
        {
            "build.gradle": f"repositories {{ maven {{ url '{CORP}' }} }}",
            "gradle/libs.versions.toml": '[plugins]\na = "com.acme.secret:1.0"',
        },
        overridden(MOVED),
        overridden("global: {imageRegistry: registry.internal}"),
        overridden("image: {repository: registry.internal/a}"),
        {**overridden(MOVED), "pod.yml": POD.format("acme/secret:2.0")},
        mirror(f'url = "{CORP}/?key=hunter2"'),
        mirror('path = "${HOME}/a"\n include = ["registry.terraform.io/acme/*"]', "filesystem"),
        {"main.tf": PROVIDER, "ci.sh": f"cat > ~/rc <<E\n{mirror('')['.terraformrc']}\nE"},
        {"main.tf": PROVIDER, "terraform.d/plugins/registry.terraform.io/acme/secret/1.0.0/a": ""},
        {"main.tf": PROVIDER, "a.tfrc": 'dev_overrides { "acme/secret" = "/bin" }'},
        {"settings.gradle": PLUGIN, "build.gradle": GRADLE},
        {"build.gradle": PLUGIN + GRADLE},
        {"pom.xml": POM, IN_LAYOUT: ""},
        {
            "build.gradle": f"buildscript {{ repositories {{ maven {{ url '{CORP}' }} }}\n"
            f"dependencies {{ classpath 'com.corp:rules:1.0' }} }}\n{CENTRAL}{GRADLE}"
        },
        {"build.gradle": 'apply plugin: "com.corp.conventions"' + GRADLE},
        {"settings.gradle": PRIVATE_PLUGINS, "build.gradle": PLUGIN + CENTRAL + GRADLE},
        {"settings.gradle": PRIVATE_PLUGINS + PLUGIN + ONLY_SETTINGS, "build.gradle": GRADLE},
        {
            "settings.gradle": 'pluginManagement { includeBuild("../conventions") }',
            "build.gradle": PLUGIN + CENTRAL + GRADLE,
        },
        {"build.gradle": 'apply from: "../common.gradle"' + GRADLE},
        {"build.gradle": GRADLE, WRAPPER: f"distributionUrl={CORP}/corp-gradle-8.5-bin.zip"},
        {"build.gradle": 'repositories { mavenCentral(); codeArtifact("corp") }' + GRADLE},
        {"build.gradle": "repositories { maven { url repo } }\next.repo = 'SETME'" + GRADLE},
        two_charts({"deploy/prod.yaml": MOVED}),
        two_charts({"deploy/prod.yaml": "image: {repository: registry.internal/b/secret}"}),
        two_charts({"deploy/shop/prod.yaml": RENAMED}),
        two_charts({"prod.yaml": RENAMED, "a.sh": "helm install a ./shop -f prod.yaml"}),
        two_charts({"a.sh": "helm install a shop --set image.repository=registry.internal/a"}),
        two_charts({"cart/values.yaml": f"shop: {{{RENAMED}}}"}),
        two_charts(
            {
                "cart/Chart.yaml": "name: cart\ndependencies: [{name: shop, alias: a}]",
                "cart/values.yaml": "global: {imageRegistry: registry.internal}",
            }
        ),
        *(
            two_charts({"deploy/a.yaml": RELEASE.format(values)})
            for values in (
                f"values: {{{RENAMED}}}",
                f"helm:\n    values: |\n      {RENAMED}",
                "helm: {parameters: [{name: image.repository, value: registry.internal/a}]}",
            )
        ),
    ],
)
def test_the_name_is_skipped_and_no_credential_is_shown(project, files):
    report = listed(project, files)
    assert not [each["id"] for each in report["items"] if "secret" in each["id"].lower()]
    assert any("secret" in each["name"].lower() for each in report["skipped"])
    assert "hunter2" not in json.dumps(report)
    for thing in held_back(project.root):
        asked = project.replay(f"freshness ask {thing}", {})
        assert (asked["items"], asked["fetches"]["made"]) == ([], 0)


@pytest.mark.parametrize(
    "files",
    [
        {"build.gradle": 'apply from: "https://raw.githubusercontent.com/a/b/c.gradle"' + GRADLE},
        {"composer.json": json.dumps(HOST), "tools/composer.json": json.dumps(NEEDS)},
        {
            "pod.yaml": POD.format("secret:1.0"),
            "kustomization.yaml": "images: [{name: secret, newName: YOUR_REGISTRY/secret}]",
        },
        chart('{{ .Values.registry | default "docker.io" }}'),
        {
            "a.py": f'# HF_ENDPOINT={CORP}\nos.environ["HF_ENDPOINT"] = "https://hf-mirror.com"\n{LOADS}'
        },
        {
            "a.py": LOADS,
            "ci.sh": f"export HF_ENDPOINT={CORP}",
            "freshness.toml": 'public = ["pkg:huggingface/acme/*"]',
        },
        {"a.py": OFFLINE.replace("True", "False")},
        {"a.py": NAMES_IT, **offline("OTHER_ID", "from a import OTHER_ID\n")},
        {"a.py": NAMES_IT, **offline("MODEL_ID", 'MODEL_ID = "acme/other-7b"\n')},
        {"a.py": NAMES_IT + "fetch(MODEL_ID)", **offline("name", "def load(name):\n    return ")},
        {"a.py": OFFLINE.replace("True", "args.offline")},
        {"a.py": OFFLINE, "freshness.toml": 'public = ["pkg:huggingface/acme/*"]'},
        {
            "a/pubspec.yaml": f"dependencies: {FROM_GIT}",
            "b/pubspec.lock": PUB_LOCK.format("hosted", "https://pub.dev"),
        },
        {"a/main.tf": MODULE.format("github.com/acme/secret"), **PLAIN_MODULE},
        {
            "a/main.tf": MODULE.format("git@github.com:acme/secret.git?ref=v2.0.0"),
            "freshness.toml": 'public = ["pkg:github/acme/secret"]',
            **PLAIN_MODULE,
        },
        {"build.gradle": FLAT + GRADLE},
        {"build.gradle": FLAT + GRADLE, "libs/secret-tools-1.0.jar": ""},
        *(
            {"build.gradle": f"repositories {{ maven {{ url {url} }} }}{GRADLE}"}
            for url in (
                '"$rootDir/../node_modules/a/android"',
                'rootDir.path + "/repo"',
                "= uri('./repo')",
                "= uri('repo')",
                '= uri(layout.buildDirectory.dir("repo"))',
            )
        ),
        {"pom.xml": POM, "repo/com/acme/other/1.0/other-1.0.pom": ""},
        {"build.gradle": PLUGIN + CENTRAL + GRADLE},
        {"build.gradle": PLUGIN.replace("com.corp", "io.micronaut") + GRADLE},
        {"build.gradle": PLUGIN + GRADLE, "freshness.toml": 'public = ["pkg:maven/com.corp.*"]'},
        {"settings.gradle": PRIVATE_PLUGINS + ONLY_SETTINGS, "build.gradle": PLUGIN + GRADLE},
        {"build.gradle": GRADLE, WRAPPER: f"distributionUrl={CORP}/gradle-8.5-bin.zip"},
        {"build.gradle": "def usual() { mavenCentral() }\nrepositories { usual() }" + GRADLE},
        {"a.py": LOADS, "b.py": 'model.push_to_hub("acme/secret-7b", private=False)'},
        {"a.py": LOADS + 'Options(model="acme/secret-7b", hub_private_repo=True)'},
        {"a.yaml": "model_name_or_path: acme/secret-7b\nlocal_files_only: false"},
        {"a.py": LOADS, "conftest.py": 'os.environ["HF_HUB_OFFLINE"] = "1"'},
        two_charts({"deploy/cart.yaml": RENAMED}),
        two_charts({"cart/values.yaml": MOVED}),
        mirror('url = "https://terraform-mirror.yandexcloud.net/"'),
        overridden("image: {tag: '2.0'}\nother: {image: 'registry.internal/a:1'}"),
        overridden("image: {registry: ghcr.io}"),
        {**overridden(MOVED), "freshness.toml": 'public = ["pkg:docker/acme/secret"]'},
        mirror(f'url = "{CORP}"\n include = ["corp/*"]'),
        mirror(f'url = "{CORP}"\n exclude = ["acme/*"]'),
        {**mirror(f'url = "{CORP}"'), "main.tf": PROVIDER.replace("acme", "hashicorp")},
        {**mirror(f'url = "{CORP}"'), "freshness.toml": 'public = ["pkg:terraform/acme/*"]'},
        {"main.tf": PROVIDER, "terraform.rc": f'# network_mirror {{ url = "{CORP}" }}'},
    ],
)
def test_what_only_looks_like_a_private_origin_hides_nothing(project, files):
    assert any("secret" in each["id"] for each in listed(project, files)["items"])


def test_the_users_own_conda_settings_count(project, tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    (tmp_path / "home/.condarc").write_text(f"channel_alias: {CORP}")
    assert listed(project, {"environment.yml": ENVIRONMENT})["items"] == []


@pytest.mark.parametrize("file", ["home/.terraformrc", "home/.terraform.d/a.tfrc", "named.hcl"])
def test_the_users_own_terraform_settings_count(project, tmp_path, monkeypatch, file):
    monkeypatch.setenv("TF_CLI_CONFIG_FILE", str(tmp_path / "named.hcl"))
    assert listed(project, {"main.tf": PROVIDER})["items"]
    project.write(f"../{file}", mirror(f'url = "{CORP}"')[".terraformrc"])
    assert listed(project, {})["items"] == []


def test_a_private_chart_does_not_hide_a_public_one_of_its_name(project):
    files = {"a/Chart.yaml": "s3://bucket", "b/Chart.yaml": "https://charts.example"}
    (item,) = listed(project, {name: DEPENDS.format(url) for name, url in files.items()})["items"]
    assert "charts.example" in item["id"]


@pytest.mark.parametrize(
    ("name", "text", "subject"),
    [
        ("Chart.yaml", DEPENDS.format("s3://bucket"), "pkg:helm/secret"),
        (
            "main.tf",
            'module "a" { source = "git::https://me:hunter2@github.com/acme/net?ref=v1.0.0" }',
            "pkg:github/acme/net",
        ),
        ("a.csproj", CSPROJ.format("").replace("1.0.0", "1.0"), "pkg:nuget/acme.secret"),
    ],
)
def test_a_tombstone_holds_however_the_pin_is_written(project, name, text, subject):
    record = {"subject": subject, "version": "1.0.0", "reason": "deprecated", "replacement": "none"}
    record |= {"evidence": ["It has ended."], "recorded_at": "2020-01-01"}
    project.write("freshness-tombstones.jsonl", json.dumps(record))
    project.write(name, text)
    report = project.json("freshness scan --fail-on tombstoned")
    assert (report["exit"], "hunter2" in json.dumps(report)) == (1, False)


def helm_release(body, chart="./shop"):
    around = """
    variable "registry" { default = "registry.internal" }
    variable "text" { default = "image:\\n  registry: registry.internal" }
    variable "typed" { type = object({ host = optional(string, "registry.internal") }) }
    locals {
      given = { "image.registry" = var.registry }
      loop  = "${local.loop}/a"
      image = { registry = var.registry }
      sets  = [{ name = "image.registry", value = var.registry }]
      text  = <<-EOT
        image:
          registry: ${lower(var.registry)}
      EOT
    }
    variable "required" {}
    variable "shaped" { type = object({ url = string }) }
    variable "none" { default = null }
    variable "hub" { default = "docker.io" }
    variable "open" {
      type    = object({ registry = optional(string, "docker.io"), repository = optional(string) })
      default = {}
    }
    data "template_file" "a" {
      template = file("a.tpl")
      vars     = { host = var.registry }
    }
    data "template_file" "inline" {
      template = "image: {registry: $${host}}"
      vars     = { host = var.registry }
    }
    """
    text = f'{around}resource "helm_release" "a" {{\nchart = "{chart}"\n{body}\n}}'
    return {"main.tf": text, "a.tpl": "image:\n  repository: ${host}/a\n"}


SET = 'set {{\nname = "image.repository"\nvalue = {}\n}}'


@pytest.mark.parametrize(
    "body",
    [
        SET.format('"registry.internal/a"'),
        SET.format('"${var.registry}/a"'),
        SET.format("aws_ecr_repository.a.repository_url"),
        SET.format('"${data.a.b.account_id}.dkr.ecr.${var.region}.amazonaws.com/a"'),
        'set = [{ name = "global.imageRegistry", value = var.registry }]',
        'dynamic "set" {\nfor_each = local.given\n}',
        "values = [yamlencode({ image = { registry = var.registry } })]",
        "values = [<<-EOT\n  image:\n    registry: ${var.registry}\n  EOT\n]",
        'values = [templatefile("${path.module}/a.tpl", { host = var.registry })]',
        'values = [templatefile("a.tpl", merge(var.more, { host = var.typed.host }))]',
        "values = [data.template_file.a.rendered]",
        "values = [data.template_file.inline[0].rendered]",
        'values = [templatestring(file("a.tpl"), { host = var.registry })]',
        "values = [local.text]",
        "values = [var.text]",
        "values = concat([yamlencode({ image = local.image })], var.more)",
        "values = [yamlencode(merge({ image = local.image }, var.more))]",
        "values = [yamlencode({ image = merge(local.image, var.more) })]",
        'values = (var.env == "prod" ? [local.text] : ["image: {registry: docker.io}"])',
        "values = compact([for each in [local.text] : each])",
        'values = [local.text, yamlencode({ image = { tag = replace(var.ref, "/", "-") } })]',
        "values = [<<EOT\nimage: ${jsonencode(local.image)}\nEOT\n]",
        "values = [<<EOT\n${local.text}\nEOT\n]",
        "values = [<<EOT\nimage:\n%{ if var.a }\n  registry: ${var.registry}\n"
        "%{ else }\n  registry: docker.io\n%{ endif }\nEOT\n]",
        "for_each = { a = { text = local.text } }\nvalues = [each.value.text]",
        SET.format('format("%s/a", var.registry)'),
        SET.format('format("%s.dkr.ecr.%s.amazonaws.com/a", var.account, var.region)'),
        SET.format('join("/", [var.registry, "a"])'),
        "set = concat(local.sets, var.more)",
        "set = [for key, text in local.given : { name = key, value = text }]",
        'dynamic "set" {\nfor_each = local.sets\n}',
        'dynamic "set" {\nfor_each = var.on\ncontent {\nname = "image.registry"\n'
        "value = var.registry\n}\n}",
    ],
)
def test_terraform_may_move_a_charts_image(project, body):
    report = listed(project, two_charts(helm_release(body, "${path.module}/shop")))
    (moved,) = (each for each in report["skipped"] if "secret" in each["name"])
    assert moved["reason"].startswith("main.tf moves it to a private registry")


@pytest.mark.parametrize(
    "release",
    [
        helm_release(SET.format('"registry.internal/a"'), chart="ingress-nginx"),
        helm_release(SET.format('"ghcr.io/acme/a"')),
        helm_release(SET.format("local.loop")),
        helm_release(SET.format("a.b.c").replace("repository", "tag")),
        helm_release(SET.format('merge(module.a.b, { name = "acme/secret" }).name')),
        helm_release(SET.format("a.b.c").replace("repository", "registry"), chart="ingress-nginx"),
        helm_release(SET.format("a.b.c").replace("image", "backup")),
        helm_release(SET.format("var.none")),
        helm_release(SET.format('"${var.hub}/acme/secret"')),
        helm_release(SET.format('format("%s/acme/secret", var.hub)')),
        helm_release(SET.format('try(var.open.repository, "acme/secret")')),
        helm_release('set = [{ name = "image", value = "acme/secret:${var.required}" }]'),
        helm_release("values = [yamlencode({ image = var.open })]"),
        helm_release('values = [templatefile("a.tpl", { host = var.hub })]'),
        helm_release("values = var.required"),
        helm_release("values = concat(local.loop, [local.loop])"),
        helm_release("values = [yamlencode(merge({ database = local.image }, var.more))]"),
        helm_release('values = [file("../../outside.yaml")]'),
    ],
)
def test_other_releases_leave_the_image_watched(project, release):
    report = listed(project, {"shop/Chart.yaml": CHART, "shop/values.yaml": VALUES, **release})
    assert any("secret" in each["id"] for each in report["items"])


@pytest.mark.parametrize(
    "body",
    [
        'set = [{ name = "image.registry", value = azurerm_container_registry.a.login_server }]',
        'set = [{ name = "global.imageRegistry", value = var.required }]',
        'set = [{ name = "image", value = "${module.a.url}:1.0" }]',
        SET.format("module.a.url"),
        SET.format("var.shaped.url"),
        SET.format('"${var.required}.azurecr.io/a"'),
        SET.format('"europe-docker.pkg.dev/${var.required}/a"'),
        SET.format('format("%s/a", module.a.host)'),
        "values = [yamlencode({ image = var.required })]",
        'values = [templatefile("a.tpl", { host = module.a.host })]',
        "values = [<<EOT\nimage: ${jsonencode({ registry = module.a.host })}\nEOT\n]",
    ],
)
def test_an_image_whose_home_only_a_run_knows_is_held_back(project, body):
    other = {"cart/values.yaml": VALUES.replace("secret", "open")}
    report = listed(project, two_charts(helm_release(body) | other))
    (moved,) = (each for each in report["skipped"] if "secret" in each["name"])
    assert moved["reason"].startswith("main.tf may move it to a private registry")
    assert any("acme/open" in each["id"] for each in report["items"])


@pytest.mark.parametrize("file", ["envs/prod.tfvars", "terragrunt.hcl"])
def test_a_file_that_sets_a_variable_may_move_a_charts_image(project, file):
    text = 'hub = "registry.internal"'
    files = {file: f"inputs = {{ {text} }}" if file.endswith(".hcl") else text}
    report = listed(project, two_charts(helm_release(SET.format('"${var.hub}/a"')) | files))
    assert not any("secret" in each["id"] for each in report["items"])


OURS = "  repository: registry.internal/acme/secret\n"
OPEN = "  repository: acme/secret\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prod.yaml.gotmpl", "image:\n" + OURS + "  tag: {{ .Values.tag | quote }}\n"),
        ("prod.gotmpl", "{{/* ours */}}\nimage:\n" + OURS + "{{ toYaml .Values.a }}\n"),
        ("a.gotmpl", "image:\n{{- if .A }}\n" + OURS + "{{ else }}\n" + OPEN + "{{ end }}"),
        ("a.yml.j2", "image:\n{% if a %}\n" + OPEN + "{% else %}\n" + OURS + "{% endif %}"),
        ("a.gotmpl", 'image:\n  registry: {{ env "HOST" | default "registry.internal" }}\n'),
        ("a.yaml.tpl", "image:\n  registry: ${HOST:-registry.internal}\n  tag: ${TAG}\n"),
        ("helmfile.yaml.gotmpl", "releases:\n- values:\n  - image: {registry: registry.internal}"),
    ],
)
def test_templated_values_may_move_a_charts_image(project, name, text):
    report = listed(project, two_charts({name: text}))
    (moved,) = (each for each in report["skipped"] if "secret" in each["name"])
    assert moved["reason"].startswith(f"{name} moves it to a private registry")


SPREAD = LOADS.replace('7b"', '7b", **options')
WRAPS = "from transformers import AutoModel\ndef load({}**more):\n"
WRAPS += "    return AutoModel.from_pretrained({}, **more)\n"
WRAPS_ONE = WRAPS.format("", '"acme/secret-7b"')


@pytest.mark.parametrize(
    ("files", "is_held_back"),
    [
        ({"a.py": 'options = {"local_files_only": True}\n' + SPREAD}, True),
        ({"a.py": "options = dict(local_files_only=True)\n" + SPREAD}, True),
        ({"a.py": 'options = {}\noptions["local_files_only"] = True\n' + SPREAD}, True),
        ({"a.py": WRAPS_ONE + "load(local_files_only=True)"}, True),
        (
            {
                "a.py": WRAPS.format("name, ", "name"),
                "b.py": f"from a import load\n{NAMES_IT}load(MODEL_ID, local_files_only=True)",
            },
            True,
        ),
        ({"a.py": 'options = {"local_files_only": False}\n' + SPREAD}, False),
        ({"a.py": 'options = {}\nother = {"local_files_only": True}\n' + SPREAD}, False),
        ({"a.py": WRAPS_ONE + "load()\nother(local_files_only=True)"}, False),
    ],
)
def test_local_files_only_counts_when_it_is_passed_on(project, files, is_held_back):
    report = listed(project, files)
    assert any("secret" in each["id"] for each in report["items"]) != is_held_back
    assert any("secret" in each["name"] for each in report["skipped"]) == is_held_back


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize(
    ("odd", "others", "held_back"),
    [
        (
            {"a.tf": 'provider "helm" {\nregistries = [{ url = "oci://registry.example" }]\n}'},
            {"Chart.yaml": DEPENDS.format("oci://registry.example/charts")},
            1,
        ),
        ({"prod.yaml": MOVED}, {"shop/Chart.yaml": CHART, "shop/values.yaml": VALUES}, 1),
        ({"terraform.rc": mirror(f'url = "{CORP}"')[".terraformrc"]}, {"main.tf": PROVIDER}, 1),
        (
            {"a.tf": 'module "m" {\nsource = "../m"\nr = "java21"\n}'},
            {"m/a.tf": 'variable "r" {}\nresource "aws_lambda_function" "f" { runtime = var.r }'},
            0,
        ),
    ],
)
def test_a_folder_whose_name_is_not_utf8_spoils_no_other_file(project, odd, others, held_back):
    project.configure('exclude_paths = ["caf*"]')
    report = listed(project, {f"caf\udce9/{name}": text for name, text in odd.items()} | others)
    assert "unreadable" not in [each["kind"] for each in report["unknowns"]]
    assert [each["kind"] for each in report["skipped"]].count("private") == held_back
