"""Images that are not looked up: the project's own, and private ones."""

import pytest

OWN = "an image that is built here"
ORIGIN = '[remote "origin"]\n\turl = git@github.com:Acme/shop.git'
WORKFLOW = """
env: {}
jobs:
  image:
    env:
      REGISTRY: ghcr.io
    steps:
      - uses: docker/%s-action@v5
        with:
          %s: |
            ${{ env.REGISTRY }}/acme/shop%s
          cache-from: acme/db
"""
REUSED = """
jobs:
  image:
    uses: acme/ci/.github/workflows/docker-build.yml@v1
    with:
      image-name: acme/shop
"""


def using(*images):
    services = "".join(f"  s{n}: {{image: '{each}'}}\n" for n, each in enumerate(images))
    return {"deploy/compose.yml": f"services:\n{services}"}


@pytest.mark.parametrize(
    ("image", "evidence"),
    [
        ("acme/shop:1.2", {"compose.yml": "services: {a: {image: acme/shop, build: .}}"}),
        ("acme/shop:1.2", {"Makefile": "O:=acme\nI ?= $(O)/shop\nx:\n\tdocker push $(I):$(V)"}),
        ("acme/shop:1.2", {"a.sh": '\ufeffI=${I:-acme/shop}\r\ndocker build \\\r\n -t "$I:$1" .'}),
        ("acme/shop:1.2", {".travis.yml": "script:\n- export I=acme/shop\n- docker push $I"}),
        ("controller", {"Makefile": "IMG ?= controller:latest\nx:\n\t$(TOOL) build -t ${IMG} ."}),
        ("ghcr.io/acme/shop:1", {".github/workflows/a.yml": WORKFLOW % ("metadata", "images", "")}),
        (
            "ghcr.io/acme/shop:1",
            {".github/workflows/a.yml": WORKFLOW % ("build-push", "tags", ":${{ github.sha }}")},
        ),
        ("acme/shop:1", {"skaffold.yaml": "build:\n  artifacts:\n  - image: acme/shop"}),
        ("acme/shop:1", {".goreleaser.yml": "d:\n- image_templates:\n  - 'acme/shop:{{ .Tag }}'"}),
        ("acme/shop:1", {"docker-bake.hcl": 'target "a" {\n tags = ["acme/shop:${TAG}"]\n}'}),
        ("acme/shop:1", {"build.gradle": "jib { to { image = 'acme/shop' } }"}),
        (
            "acme/shop:1",
            {"pom.xml": "<project><o>acme</o><to><image>${o}/shop</image></to></project>"},
        ),
        ("acme/shop:1", {"push.sh": "docker push $OWNER/shop:$V", "shop/main.c": ""}),
        ("acme/cart:1", {"src/cart/docker/Dockerfile": "FROM scratch", ".git/config": ORIGIN}),
        ("acme/cart:1", {"cart/Dockerfile": "FROM scratch", "a.sh": "docker push acme/web"}),
        (
            "acme/cart:1",
            {
                "cart/Dockerfile": "FROM scratch",
                "web/Dockerfile": "FROM scratch",
                "compose.yml": "services: {a: {image: 'acme/web:1'}}",
            },
        ),
        # `project` is the name of the test's folder.
        ("ghcr.io/acme/project:1", {"Dockerfile": "FROM scratch", ".git/config": ORIGIN}),
        ("acme/shop:1", {".github/workflows/a.yml": REUSED}),
        ("ghcr.io/acme/shop/api:1", {"go.mod": "module github.com/acme/shop/v2"}),
        ("quay.io/acme/shop:1", {".git/config": ORIGIN}),
    ],
)
def test_an_image_that_the_project_makes_is_its_own(discover, image, evidence):
    found = discover(using(image, "acme/db:1", "acme/shop-tools:1") | evidence)
    images = {each for each in found.pins if each.startswith("docker/")}
    assert images == {"docker/acme/db@1", "docker/acme/shop-tools@1"}
    assert OWN in found.skipped.values()


@pytest.mark.parametrize(
    ("image", "evidence"),
    [
        (
            "acme/db:1",
            {"a.sh": "# docker push acme/db\ndocker pull acme/db\ndocker run -t acme/db"},
        ),
        ("acme/db:1", {"a.sh": "docker push mirror.example/acme/db\ndocker push $TO/db"}),
        ("acme/db:1", {"db/Dockerfile": "FROM acme/db:1", "a.sh": "docker build -t acme/db db"}),
        ("acme/db:1", {"db/Dockerfile": "ARG V\nFROM acme/db:$V"}),
        ("acme/db:1", {"db/Dockerfile": "ARG BASE\nFROM ${BASE}"}),
        ("db:1", {"db/Dockerfile": "FROM scratch", "a.sh": "docker build -t db db"}),
        ("shop:1", {".git/config": ORIGIN, "Dockerfile": "FROM scratch"}),
        ("acme/db:1", {"compose.yml": "services: {a: {image: 'acme/db:1', pull_policy: never}}"}),
        ("other/shop:1", {".git/config": ORIGIN}),
        ("other/shop:1", {".git/config": ORIGIN, "Dockerfile": "FROM scratch"}),
        ("other/project:1", {"Dockerfile": "FROM scratch"}),
        ("ghcr.io/other/db:1", {"db/Dockerfile": "FROM scratch", "a.sh": "docker push acme/web"}),
    ],
)
def test_an_image_that_only_shares_a_name_is_watched(discover, image, evidence):
    found = discover(using(image) | evidence)
    assert (len(found.pins), OWN in found.skipped.values()) == (1, False)


@pytest.mark.parametrize(
    "registry",
    ["123456789012.dkr.ecr.eu-west-1.amazonaws.com", "harbor.corp", "localhost:5000", "10.0.0.7"],
)
def test_an_image_on_a_private_registry_is_skipped(project, registry):
    project.write("Dockerfile", f"FROM {registry}/shop:1\nFROM public.ecr.aws/acme/db:1")
    report = project.json("freshness list")
    (skipped,) = report["skipped"]
    assert (skipped["name"], skipped["kind"]) == (f"{registry}/shop", "private")
    assert len(report["items"]) == 1


def test_a_mirror_has_a_private_registry_watched(discover, project):
    project.configure('[mirrors]\n"https://harbor.corp" = "https://harbor.corp"')
    assert len(discover({"Dockerfile": "FROM harbor.corp/shop:1"}).pins) == 1
