from textwrap import dedent

import pytest

DEPLOYMENT = """\
# The cache
apiVersion: apps/v1  # stable
kind: Deployment
spec:
  template:
    spec:
      initContainers:
        - image: busybox
      containers:
        - name: cache
          image: "redis:7.2"  # pinned
---
---
apiVersion: v1
kind: Service
"""
CHART = "apiVersion: v2\nname: shop\nversion: 0.1.0\nappVersion: 1.10\n"


def api(kind, version):
    return f"api:kubernetes/{kind}@{version}"


def pod(image):
    return f"apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - image: {image}\n"


def images(found):
    return {each.removeprefix("docker/") for each in found.pins if each.startswith("docker/")}


@pytest.mark.parametrize(
    "saved", [str.encode, lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")], ids=["lf", "bom"]
)
def test_each_object_gives_its_api_and_its_images(discover, saved):
    assert discover({"any/name.yml": saved(DEPLOYMENT)}).lines == {
        api("Deployment", "apps/v1"): 2,
        "docker/library/busybox@latest": 8,
        "docker/library/redis@7.2": 11,
        api("Service", "v1"): 14,
    }


@pytest.mark.parametrize(
    ("version", "kind"),
    [
        ("gateway.networking.k8s.io/v1beta1", "HTTPRoute"),
        ("cert-manager.io/v1alpha2", "Certificate"),
        ("v1", "Config"),
    ],
)
def test_another_tools_api_is_not_kubernetes_own(discover, version, kind):
    found = discover({"a.yaml": f"apiVersion: {version}\nkind: {kind}"})
    assert (found.pins, found.skipped) == (set(), {})


def test_lists_are_opened_and_data_is_not(discover):
    text = """
        apiVersion: v1
        kind: List
        items:
          - {apiVersion: v1, kind: ConfigMap, data: {image: "wren:1"}}
          - {apiVersion: a.example/v1, kind: Db, spec: {image: "acme/db:2", icon: {image: a.png}}}
        ---
        apiVersion: apiextensions.k8s.io/v1beta1
        kind: CustomResourceDefinition
        spec:
          example: {image: "lark:1"}
    """
    assert discover({"a.yaml": text}).lines == {
        api("ConfigMap", "v1"): 4,
        "docker/acme/db@2": 5,
        api("CustomResourceDefinition", "apiextensions.k8s.io/v1beta1"): 7,
    }


@pytest.mark.parametrize("name", ["a.yaml", "kustomization.yaml", "values.yaml"])
def test_a_broken_file_gives_its_line_and_leaves_the_others(discover, name):
    start = "image: a:1\nb: c\n" if name == "values.yaml" else "apiVersion: v1\nkind: Pod\n"
    found = discover({name: f"{start}  c: d: e\n", "ok.yaml": pod("wren:1")}, broken=True)
    assert found.problems[0].startswith(f"{name}:3: not valid YAML")
    assert images(found) == {"library/wren@1"}


@pytest.mark.parametrize("image", ["wren:${TAG}", "wren:IMAGE_TAG", "{{ image }}", "<yours>"])
def test_a_placeholder_is_unresolved(discover, image):
    found = discover({"a.yaml": pod(image)})
    assert (found.pins, list(found.skipped)) == ({api("Pod", "v1")}, [image])


def test_a_kustomization_sets_images_in_place_of_stand_ins(discover):
    text = """
        images:
          - {name: app, newName: ghcr.io/acme/app, newTag: 1.10}
          - {name: "redis:6", newTag: "7.2"}
          - {name: wren, digest: "sha256:ab"}
          - {name: lark, newName: acme/lark}
    """
    found = discover({"prod/kustomization.yaml": text, "base/pod.yaml": pod("app")})
    assert images(found) == {
        "acme/app@1.10?repository_url=ghcr.io",
        "library/redis@7.2",
        "library/wren@sha256:ab",
    }
    assert set(found.skipped) == {"app", "acme/lark"}


def test_what_skaffold_builds_is_the_projects_own(discover):
    skaffold = "apiVersion: skaffold/v3\nkind: Config\nbuild:\n  artifacts:\n    - image: cart"
    found = discover({"skaffold.yaml": skaffold, "pod.yaml": pod("cart")})
    assert found.skipped == {"library/cart": "an image that is built here"}


@pytest.mark.parametrize(
    ("values", "image"),
    [
        ("image: acme/db:2", "acme/db@2"),
        ("db:\n  image: acme/db\n  imageTag: 2.10", "acme/db@2.10"),
        ("initImage: acme/db:2", "acme/db@2"),
        ("images: {db: 'acme/db:2'}", "acme/db@2"),
        ("images: {db: {name: acme/db, tag: 2}}", "acme/db@2"),
        ("image: {registry: quay.io, repository: a/db, tag: 2}", "a/db@2?repository_url=quay.io"),
        ("image: {repository: acme/db, tag: ''}", "acme/db@1.10"),
        ("image: {repository: acme/db, tag: 1, tag: 2, digest: 'sha256:ab'}", "acme/db@2"),
        (
            "global: {image: {registry: quay.io}}\nimage: {image: db, tag: 2}",
            "db@2?repository_url=quay.io",
        ),
        (
            "global: {imageRegistry: quay.io}\nimage: {registry: a.io, repository: db, tag: 2}",
            "db@2?repository_url=quay.io",
        ),
    ],
)
def test_values_spell_an_image_in_many_ways(discover, values, image):
    assert images(discover({"c/Chart.yaml": CHART, "c/values.yaml": values})) == {image}


def test_a_template_may_put_a_v_before_the_app_version(discover):
    template = 'image: {{ .Values.image.tag | default (printf "v%s" .Chart.AppVersion) }}'
    files = {"Chart.yaml": CHART, "values.yaml": "image: {repository: acme/db}"}
    assert images(discover(files | {"templates/_image.tpl": template})) == {"acme/db@v1.10"}


def test_other_values_override_the_charts_own(discover):
    files = {"values.yaml": "image: {repository: a/db, tag: 1}", "values-b.yaml": "image:\n tag: 2"}
    assert discover(files | {"Chart.yaml": CHART}).lines == {"docker/a/db@1": 1, "docker/a/db@2": 2}


def test_a_tag_that_no_file_holds_is_not_guessed(discover):
    found = discover(
        {
            "c/Chart.yaml": f"{CHART}dependencies: [{{name: db}}]",
            "c/values.yaml": "db:\n  image: {repository: acme/db}\nweb:\n  image: acme/web",
            "deploy/values.yaml": "image: {repository: acme/app, tag: ''}",
        }
    )
    assert (found.pins, set(found.skipped)) == (set(), {"db", "acme/db", "acme/web", "acme/app"})


def template(discover, text):
    return discover({"Chart.yaml": CHART, "templates/a.yaml": dedent(text)})


def test_a_template_gives_what_it_says_literally(discover):
    text = """
        {{- /*
        apiVersion: extensions/v1beta1
        */}}
        {{- if .Capabilities.APIVersions.Has "x" }}{{ $x := 1 }}{{ end }}
        {{- if .Values.enabled }}
        apiVersion: batch/v1beta1
        kind: CronJob
        containers: # of ${#args[@]}
          - image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          - image: busybox:1.36 # waits
          - image: wren:{{ .Values.tag }}
        {{- end }}
    """
    found = template(discover, text)
    assert found.lines == {api("CronJob", "batch/v1beta1"): 6, "docker/library/busybox@1.36": 10}
    assert list(found.skipped) == ["wren:{{ .Values.tag }}"]


@pytest.mark.parametrize(
    "condition",
    ['.Capabilities.APIVersions.Has "policy/v1"', 'semverCompare ">=1.21" $v', "$is_new"],
)
def test_a_fallback_for_old_clusters_raises_no_alarm(discover, condition):
    branches = "apiVersion: policy/v1\n{{- else }}\napiVersion: policy/v1beta1\n{{- end }}"
    found = template(discover, f"{{{{- if {condition} }}}}\n{branches}\nkind: PodDisruptionBudget")
    assert found.pins == {api("PodDisruptionBudget", "policy/v1")}
    assert list(found.skipped) == ["PodDisruptionBudget policy/v1beta1"]


def test_a_guard_covers_the_blocks_inside_it(discover):
    text = """
        {{- if .Capabilities.APIVersions.Has "policy/v1beta1" }}
        {{- range .Values.each }}{{ end }}
        apiVersion: policy/v1beta1
        kind: PodSecurityPolicy
        {{- end }}
    """
    found = template(discover, text)
    assert (found.pins, list(found.skipped)) == (set(), ["PodSecurityPolicy policy/v1beta1"])


def test_values_that_are_a_template_say_what_was_not_read(discover):
    found = discover({"values.yaml": "image:\n  tag: {{ tag }}\ndb:\n  image: acme/db:2"})
    assert (images(found), list(found.skipped)) == ({"acme/db@2"}, ["values.yaml"])


def test_a_tag_may_be_called_image_version_and_be_null(discover):
    chart = "apiVersion: v2\nname: shop\nversion: 1.0.0\nappVersion: 2.1.0"
    values = "a:\n  image: x/elm\n  imageVersion: ~\nb: {image: x/ash, imageVersion: '3'}"
    found = discover({"c/Chart.yaml": chart, "c/values.yaml": values})
    assert found.pins == {"docker/x/elm@2.1.0", "docker/x/ash@3"}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff# a\r\n---\r\n", "\r\n")])
def test_a_json_patch_gives_the_images_that_it_sets(discover, start, newline):
    operations = (
        "- op: add\n  path: /spec/containers/-\n  value: {name: a, image: 'x/elm:1'}",
        "- {op: replace, path: /spec/containers/0/image, value: 'x/ash:2'}",
        "- {op: test, path: /spec/containers/0/image, value: 'x/ash:1'}",
        "- {op: add, path: /metadata/name, value: 'x/oak:1'}",
    )
    text = start + "\n".join(operations).replace("\n", newline)
    assert discover({"a.patch.yaml": text.encode()}).pins == {"docker/x/elm@1", "docker/x/ash@2"}
    assert discover({"a.patch.yaml": "- op: add\n  image: ["}, broken=True).pins == set()


def test_a_workflow_gives_the_image_of_its_kind_cluster(discover):
    step = "{uses: helm/kind-action@v1, with: {node_image: 'kindest/node:v1.31.0'}}"
    found = discover({".github/workflows/a.yml": f"jobs: {{a: {{steps: [{step}]}}}}"})
    assert "docker/kindest/node@v1.31.0" in found.pins
