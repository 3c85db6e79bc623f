"""An OpenAPI or Swagger document, cut down to what tells whether an operation is deprecated."""

import re
from typing import Any

from fetcher.documents.base import UnexpectedDocument
from fetcher.documents.outline import Api, Operation

_METHODS = ("get", "put", "post", "delete", "patch", "head", "options", "trace", "query")
_MOST_SERVERS = 10
_LONGEST_DESCRIPTION = 1000


def api_of(document: Any) -> Api | None:
    """None if the document is neither OpenAPI nor Swagger."""
    if not re.match(r"[23]\.", _text(document, "openapi") or _text(document, "swagger")):
        return None
    operations = [
        _operation(method, str(path), fields)
        for path, methods in _inner(document, "paths", dict).items()
        for method in _METHODS
        if isinstance(methods, dict) and isinstance(fields := methods.get(method), dict)
    ]
    if not operations:
        raise UnexpectedDocument("the OpenAPI document describes no operation")
    urls = [_text(each, "url") for each in _inner(document, "servers", list)]
    paths = (re.sub(r"^\w+://[^/]*", "", url) for url in ("", _text(document, "basePath"), *urls))
    bases = list(dict.fromkeys(path.rstrip("/") for path in paths))[:_MOST_SERVERS]
    return Api(_text(_inner(document, "info", dict), "version"), bases, operations)


def _operation(method: str, path: str, fields: dict[str, Any]) -> Operation:
    is_deprecated = _is_deprecated(fields)
    parameters = filter(_is_deprecated, _inner(fields, "parameters", list))
    return Operation(
        method.upper(),
        path,
        _text(fields, "operationId"),
        is_deprecated,
        _text(fields, "description")[:_LONGEST_DESCRIPTION] if is_deprecated else "",
        _text(fields, "x-sunset"),
        [_text(parameter, "name") for parameter in parameters],
    )


def _is_deprecated(fields: object) -> bool:
    return _text(fields, "deprecated").lower() == "true"


def _inner(fields: dict[str, Any], key: str, kind: type) -> Any:
    return fields[key] if isinstance(fields.get(key), kind) else kind()


def _text(fields: object, key: str) -> str:
    found = fields.get(key) if isinstance(fields, dict) else None
    return "" if found is None or isinstance(found, dict | list) else str(found)
