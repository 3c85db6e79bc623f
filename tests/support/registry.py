"""A container registry on loopback, which stands in for Docker Hub and the others."""

from urllib.parse import parse_qsl, urlsplit

from fetcher.manifests.pins import image
from policies.items.item import Place
from tests.support.upstream import Answer

TOKEN = "anonymous-5f1c9e"
HOSTS = ("registry-1.docker.io", "hub.docker.com", "auth.example", "registry.example", "quay.io")


def only_tag(reference):
    """For a cassette: a registry that has this image, and no other tag."""
    item = image(reference, reference, Place("", 1))
    host, size = (item.repository_url, 1000) if item.repository_url else (HOSTS[0], 10000)
    tag = item.pinned_version
    return {
        f"https://{host}/v2/{item.name}/tags/list?n={size}": {"tags": [tag]},
        f"https://hub.docker.com/v2/repositories/{item.name}/tags/{tag}": {"digest": item.digest},
    }


class Registry:
    """Every repository has the same `tags`, in that order, each with its digest."""

    def __init__(self, server):
        self.server, self.tags, self.page_size, self.token = server, {}, 10000, TOKEN
        self.realm = "https://auth.example/token"
        self.instead = {}  # a part of a path -> its answer, once the token was shown
        self.platforms = []
        server.fallback = self._answer
        server.routes["/endoflife.date/api/v1/identifiers/purl"] = {"result": []}

    @property
    def mirrors(self):
        lines = (f'"https://{e}" = "{self.server.url}/{e}"' for e in (*HOSTS, "endoflife.date"))
        return "\n".join(["[mirrors]", *lines])

    def has(self, *tags):
        self.tags = dict.fromkeys(tags, "sha256:" + "00" * 32)

    def asked(self, part):
        return [each for each in self.server.seen if part in each.path]

    def _answer(self, handler):
        path, query = urlsplit(handler.path).path, dict(parse_qsl(urlsplit(handler.path).query))
        is_open = path.startswith(("/auth.", "/hub.", "/quay.", "/endoflife."))
        if not is_open and handler.headers.get("authorization") != f"Bearer {self.token}":
            challenge = f'Bearer realm="{self.realm}",service="registry.example"'
            return Answer(status=401, headers=(("www-authenticate", challenge),))
        for part, answer in self.instead.items():
            if part in handler.path:
                return answer(handler) if callable(answer) else answer
        if path.endswith("/token"):
            return {"token": self.token}
        if path.endswith("/tags/list"):
            return self._page(path, query)
        if not (digest := self.tags.get(path.rpartition("/")[2])):
            return Answer(status=404)
        parts = [{"digest": each} for each in self.platforms]
        if path.startswith("/hub."):
            return {"digest": digest, "images": parts}
        index = {"schemaVersion": 2, "manifests": parts}
        return Answer(index, headers=(("docker-content-digest", digest),))

    def _page(self, path, query):
        names, last = list(self.tags), query.get("last", "")
        rest = names[names.index(last) + 1 :] if last in names else [e for e in names if e > last]
        page = rest[: min(self.page_size, int(query["n"]))]
        if page == rest:
            return {"tags": page}
        link = f'</{path.split("/", 2)[2]}?n={query["n"]}&last={page[-1]}>; rel="next"'
        return Answer({"tags": page}, headers=(("link", link),))
