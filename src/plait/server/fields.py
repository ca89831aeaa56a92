"""What a request asks for, whether it comes as JSON, form fields or query parameters."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request

from plait.server import limits
from plait.server.access import Access
from plait.server.limits import Refusal, TooLarge

Code = Annotated[str, msgspec.Meta(max_length=35)]

_MOST_FIELDS = limits.TEXTS + 100


class Pair(msgspec.Struct):
    source: Code
    target: Code


class Text(msgspec.Struct):
    q: str


class Passage(Pair):
    q: str


class Translation(Pair):
    q: str | list[str]
    format: Literal["text", "html"] = "text"
    alternatives: Annotated[int, msgspec.Meta(ge=0, le=limits.ALTERNATIVES)] = 0


class Document(Pair):
    file: Any


async def read[Asked: msgspec.Struct](request: Request, kind: type[Asked], access: Access) -> Asked:
    """The checked fields, if the key is among them. Unknown ones are ignored."""
    try:
        fields = _gathered(_unquoted(request.scope["query_string"])) | await _body(request)
    except UnicodeError as error:
        raise Refusal("The request is not in UTF-8.") from error
    except (ValueError, RecursionError, HTTPException, msgspec.DecodeError) as error:
        why = error.detail if isinstance(error, HTTPException) else str(error)
        raise Refusal(f"The request cannot be read: {why.rstrip('.')}.") from error
    access.check_key(fields.get("api_key"))
    # Clients send an option that they do not use as null, or as nothing.
    given = {k: v for k, v in fields.items() if v is not None and (v != "" or k == "q")}
    try:
        asked = msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal(f"Invalid request: {str(error).replace('$.', '')}.") from error
    texts = listed(getattr(asked, "q", []))
    if len(texts) > limits.TEXTS or sum(map(len, texts)) > limits.CHARACTERS:
        raise TooLarge
    return asked


def listed(q: str | list[str]) -> list[str]:
    return [q] if isinstance(q, str) else q


async def _body(request: Request) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("multipart/form-data"):
        sizes = {"max_fields": _MOST_FIELDS, "max_part_size": limits.BODY_BYTES}
        return _gathered((await request.form(max_files=1, **sizes)).multi_items())
    body = await request.body()
    if body and ("json" in kind or body.startswith(b"{")):  # `curl -d` calls everything a form
        return msgspec.json.decode(body, type=dict[str, Any])
    return _gathered(_unquoted(body))


def _unquoted(form: bytes) -> list[tuple[str, str]]:
    # Starlette would read the unescaped letters that `curl -d` sends as Latin-1.
    return parse_qsl(
        form.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS
    )


def _gathered(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A field that is given more than once is a list."""
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}
