"""Which product of endoflife.date a runtime, a tool or an image is, going by its name."""

import re

from policies.items.item import Item

# Names that people use, where the site has another.
_RENAMED = {
    "adoptopenjdk": "eclipse-temurin",
    "alpine": "alpine-linux",
    "amazoncorretto": "amazon-corretto",
    "amazonlinux": "amazon-linux",
    "cassandra": "apache-cassandra",
    "cpython": "python",
    "dotnet-core": "dotnet",
    "golang": "go",
    "httpd": "apache-http-server",
    "k8s": "kubernetes",
    "kubectl": "kubernetes",
    "mongo": "mongodb",
    "node": "nodejs",
    "node.js": "nodejs",
    "php-cli": "php",
    "php-fpm": "php",
    "postgres": "postgresql",
    "python3": "python",
    "rockylinux": "rocky-linux",
}
# Official images that are tagged with their product's version. Any other name may be a private
# image's, so it is looked for in the site's own list and never sent.
_OFFICIAL_IMAGES = frozenset(
    {"almalinux", "centos", "debian", "eclipse-temurin", "elasticsearch", "elixir", "erlang"}
    | {"fedora", "haproxy", "kibana", "mariadb", "memcached", "mysql", "nginx", "perl", "php"}
    | {"python", "rabbitmq", "redis", "ruby", "rust", "tomcat", "traefik", "ubuntu", *_RENAMED}
)
# Where an official image is also served: Docker Hub's mirrors, and its builds for one processor.
_OFFICIAL_COPY = re.compile(
    r"(?:(?:mirror\.gcr\.io/|public\.ecr\.aws/docker/)?library|mirror\.gcr\.io"
    r"|amd64|arm64v8|arm32v[5-7]|i386|ppc64le|s390x|riscv64)/"
)
# A label means the Arm image from macOS 14 on, unless it ends in `-large` or `-intel`.
_ARM_MAC = re.compile(r"(macos-(?:1[4-9]|[2-9]\d))(?:-xlarge)?")
_MAC_SIZE = re.compile(r"(?<=\d)-(?:x?large|intel)$")
RUNNERS = "github-actions-runner-images"
# The others under `dotnet/`, such as `monitor` and `framework/sdk`, have versions of their own.
_DOTNET = re.compile(r"mcr\.microsoft\.com/dotnet/(?:core/)?(?:sdk|aspnet|runtime|runtime-deps)")
# As asdf, mise, jenv and setup-java name them.
_JAVA_BUILDS = {
    **dict.fromkeys(("temurin", "adopt", "adoptopenjdk"), "eclipse-temurin"),
    **dict.fromkeys(("semeru", "adopt-openj9", "adoptopenjdk-openj9"), "ibm-semeru-runtime"),
    "semeru-openj9": "ibm-semeru-runtime",
    "corretto": "amazon-corretto",
    "dragonwell": "alibaba-dragonwell",
    "graalvm-community": "graalvm-ce",
    "liberica": "bellsoft-liberica",
    "microsoft": "microsoft-build-of-openjdk",
    "openjdk": "openjdk-builds-from-oracle",
    "oracle": "oracle-jdk",
    "oracle-graalvm": "oracle-graalvm",
    "sapmachine": "sapmachine",
    "zulu": "azul-zulu",
}
_JAVA_VENDOR = re.compile(r"(?:[a-z][a-z0-9_]*-)+|[a-z]*")
# Other packages of one build. jenv adds the 64, and says `openjdk64` of any vendor's.
_JAVA_PACKAGING = re.compile(
    r"-(?:jre|jdk|hotspot|musl|javafx|lite|crac|large_heap)\b|(?<!openjdk)64\b|-$"
)


def product_by_name(item: Item) -> tuple[str | None, str]:
    """The product, if the name alone tells it, and the pin as its cycles spell it."""
    name, pin = "-".join(item.name.lower().split()), item.pinned_version or ""
    if item.purl_type == "docker":
        if _DOTNET.fullmatch(path_of(item)):
            return "dotnet", pin
        name = path_of(item).removeprefix("library/")
        if name not in _OFFICIAL_IMAGES:
            return None, pin
    if name == "java":
        # Each vendor supports its build for its own time.
        version = _JAVA_VENDOR.sub("", pin.lower(), count=1)
        vendor = pin.lower().removesuffix(version) or (item.provider or "").lower()
        version = re.sub(r"^1\.(?=[5-8]\b)", "", version)  # 1.8 is the old name of 8
        return _JAVA_BUILDS.get(_JAVA_PACKAGING.sub("", vendor)), version
    if name == RUNNERS:
        arm = _ARM_MAC.fullmatch(pin)
        return name, f"{arm[1]}-arm64" if arm else _MAC_SIZE.sub("", pin)
    return _RENAMED.get(name, name), pin


def path_of(item: Item) -> str:
    path = "/".join(filter(None, (item.repository_url, item.name))).lower()
    copy = _OFFICIAL_COPY.match(path)
    return f"library/{path[copy.end() :]}" if copy else path
