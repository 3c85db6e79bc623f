import pytest


def test_stages_arguments_and_ports(discover):
    text = """
    ARG V=3.12
    FROM acme/lang:${V}-slim AS build
    FROM Build AS test
    FROM scratch
    FROM registry.example:5000/app:1.2
    """
    found = discover({"Dockerfile": text})
    assert found.lines == {
        "docker/acme/lang@3.12-slim": 2,
        "docker/app@1.2?repository_url=registry.example:5000": 5,
    }
    assert found.skipped == {}


def test_what_else_a_dockerfile_holds(discover):
    text = """
    ARG GIVEN
    ARG MAJOR="3" TAG=${MAJOR}.1
    FROM --platform=$BUILDPLATFORM \\
        # a comment
        docker.io/lang:${GIVEN:-$TAG}@sha256:ab
    ARG TAG=9
    RUN <<-"END" python
    from os import path
    END
    RUN echo "<<NOT" $((1 <<BITS)) && \\
        from inside
    COPY --from=acme/tool:${TAG} /a /a
    COPY --from=later /a /a
    RUN --mount=type=bind,from=acme/data@sha256:cd true
    FROM base:$TAG AS later
    FROM base:$GIVEN
    FROM plain
    """
    found = discover({"api.Dockerfile": text})
    assert found.lines == {
        "docker/library/lang@3.1": 3,
        "docker/acme/tool@9": 12,
        "docker/acme/data@sha256:cd": 14,
        "docker/library/base@3.1": 15,
        "docker/library/plain@latest": 17,
    }
    assert list(found.skipped) == ["base:$GIVEN"]


def test_a_windows_dockerfile_escapes_with_a_backtick(discover):
    text = "# escape=`\nFROM acme/a:1\nWORKDIR C:\\\nFROM `\n acme/b:2"
    assert discover({"Dockerfile": text}).pins == {"docker/acme/a@1", "docker/acme/b@2"}


def test_compose(discover):
    text = """
    x-base: &base
      image: acme/db:${DB:-15}
    include: [parts/more.yml]
    services:
      db:
        <<: *base
        ports: !reset null
      cache: {image: "acme/cache:${CACHE}"}
      queue: {image: "acme/queue:${QUEUE:?needed}"}
      app: {image: shop, build: .}
      worker: {image: "shop:latest"}
    """
    more = "include: [../compose.yaml]\nservices: {a: {image: acme/more:1.10}}"
    found = discover({"compose.yaml": text, ".env": "CACHE='7' # why", "parts/more.yml": more})
    assert found.lines == {
        "docker/acme/db@15": 2,
        "docker/acme/cache@7": 8,
        "docker/acme/more@1.10": 2,
    }
    assert set(found.skipped) == {"acme/queue:${QUEUE:?needed}", "shop", "shop:latest"}


def test_the_first_compose_format(discover):
    assert discover({"docker-compose.yml": "db: {image: acme/db:9}"}).pins == {"docker/acme/db@9"}


@pytest.mark.parametrize(
    "text", ["include: [../outer.yml]", "services: {a: {extends: {file: ../outer.yml}}}"]
)
def test_a_compose_file_cannot_reach_out_of_the_project(discover, text):
    files = {"compose.yml": text, "../outer.yml": "services: {a: {image: outer}}"}
    found = discover(files, broken=True)
    assert found.pins == set()
    assert "compose.yml:1: the included file is outside" in found.problems[0]


BY_ARGUMENT = "ARG VERSION=3.13\nFROM python:${VERSION}-slim\n"
STEP = "jobs:\n  image:\n    strategy: {matrix: {v: ['3.7']}}\n    steps:\n      - "


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("compose.yaml", "services: {app: {build: {context: app, args: {VERSION: '3.7'}}}}"),
        ("compose.yaml", "services: {app: {build: {context: app, args: ['VERSION=${V:-3.7}']}}}"),
        (
            ".github/workflows/a.yml",
            STEP + "with: {context: app, build-args: 'VERSION=${{ matrix.v }}'}",
        ),
        (
            ".github/workflows/a.yml",
            STEP + 'run: docker build --build-arg "VERSION=${{ matrix.v }}" -f app/Dockerfile .',
        ),
    ],
)
def test_build_arguments_choose_an_image(discover, name, text):
    found = discover({"app/Dockerfile": BY_ARGUMENT, name: text})
    assert found.pins == {"docker/library/python@3.13-slim", "docker/library/python@3.7-slim"}


def test_a_build_argument_with_no_known_value_is_listed(discover):
    step = STEP + "run: docker build --build-arg VERSION=${{ secrets.V }} ."
    found = discover({"Dockerfile": BY_ARGUMENT, ".github/workflows/a.yml": step})
    assert list(found.skipped) == ["python:${VERSION}-slim"]


def test_a_dev_container(discover):
    text = """{
      // "image": "old:1",
      "features": {"tools.example/features/wren:1": {"image": "none:1"}},
      "image": "python:3.13", /* } */
    }"""
    found = discover({".devcontainer/devcontainer.json": text})
    feature = "docker/features/wren@1?repository_url=tools.example"
    assert found.lines == {"docker/library/python@3.13": 4, feature: 3}
    assert (found.development, found.skipped) == (found.pins, {})


@pytest.mark.parametrize("text", ["", '{"name": "shop", "ima'])
def test_a_dev_container_that_is_cut_off_is_unreadable(discover, text):
    assert ":1: not valid JSON" in discover({".devcontainer.json": text}, broken=True).problems[0]


def test_a_template_in_place_of_an_image_is_unresolved(discover):
    images = ("{$IMAGE}", "{{ image }}:1", "kiln/web:1.0")
    services = "".join(f"  s{n}:\n    image: {each}\n" for n, each in enumerate(images))
    found = discover({"compose.yml": f"services:\n{services}"})
    assert (found.pins, {*found.skipped}) == ({"docker/kiln/web@1.0"}, {*images[:2]})
