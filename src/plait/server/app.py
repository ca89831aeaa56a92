"""The routes: LibreTranslate's, then the page's own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from starlette.exceptions import HTTPException

from plait.api.documents import SUFFIXES
from plait.api.serving import Shelf, language_name
from plait.server import limits
from plait.server.access import EXTENSIONS, Access
from plait.server.fields import Document, Pair, Passage, Text, Translation, read
from plait.server.guard import Guard, Json
from plait.server.limits import Forbidden
from plait.server.service import Service

_TYPING_PAUSE = 150  # milliseconds after the last key that a page should wait
_ASSETS = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/card.js": ("card.js", "text/javascript"),
    "/elements.js": ("elements.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}


def create(shelf: Shelf, access: Access) -> FastAPI:
    service = Service(shelf)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(service.close)

    # FastAPI's documentation pages would load scripts from the internet, and its traces hold
    # addresses, which can hold the user's text.
    app = FastAPI(
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
    )
    app.add_middleware(Guard, access=access)
    app.add_middleware(  # outside the guard, so that an allowed site can read a refusal
        CORSMiddleware,
        allow_origins=access.origins,
        allow_origin_regex=EXTENSIONS,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
    )

    @app.exception_handler(HTTPException)
    async def no_route(_: Request, error: HTTPException) -> Response:
        return Json({"error": f"{error.detail}."}, error.status_code, error.headers)

    _add_protocol(app, service, access)
    _add_page(app, service, access)
    return app


def _add_protocol(app: FastAPI, service: Service, access: Access) -> None:
    async def translate(request: Request) -> Response:
        return Json(await service.translate(await read(request, Translation, access)))

    # A bare route, since FastAPI's own would add a third to a request's time in this thread.
    app.add_route("/translate", translate, ["POST"])

    @app.post("/detect")
    async def detect(request: Request) -> Response:
        return Json((await service.detect([(await read(request, Text, access)).q]))[0])

    @app.post("/translate_file")
    async def translate_file(request: Request) -> Response:
        try:
            token = await service.translate_file(await read(request, Document, access))
        finally:
            await request.close()
        return Json({"translatedFileUrl": str(request.url_for("download", token=token))})

    @app.get("/download_file/{token}")
    async def download(token: str) -> Response:
        # Never shown in place: an HTML file's scripts would run as this site.
        name, content = service.files.get(token)
        saved = {"content-disposition": f"attachment; filename*=UTF-8''{quote(str(name), safe='')}"}
        return Response(content, headers=saved, media_type="application/octet-stream")

    @app.api_route("/languages", methods=["GET", "POST"])
    async def languages() -> Response:
        pairs = service.shelf.models
        return Json(
            [
                _language(code) | {"targets": [p.target for p in pairs if p.source == code]}
                for code in service.shelf.codes
            ]
        )

    @app.get("/frontend/settings")
    async def settings() -> Response:
        source, target = next(iter(service.shelf.models))
        return Json(
            {
                "apiKeys": access.needs_key,
                "keyRequired": access.needs_key,
                "charLimit": limits.CHARACTERS,
                "fileLimit": limits.FILE_BYTES,
                "filesTranslation": True,
                "supportedFilesFormat": list(SUFFIXES),
                "frontendTimeout": _TYPING_PAUSE,
                "language": {"source": _language(source), "target": _language(target)},
                "suggestions": False,
            }
        )

    @app.post("/suggest")
    async def suggest() -> Response:
        raise Forbidden("This server keeps no text, so it takes no suggestions.")

    @app.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> Response:
        return Json({"status": "ok"})


def _add_page(app: FastAPI, service: Service, access: Access) -> None:
    @app.post("/page/sentences")
    async def sentences(request: Request) -> Response:
        return Json(await service.sentences(await read(request, Passage, access)))

    @app.post("/page/options")
    async def options(request: Request) -> Response:
        return Json(await service.options(await read(request, Passage, access)))

    @app.post("/page/card")
    async def card(request: Request) -> Response:
        return Json({"card": service.model(await read(request, Pair, access)).public_card()})

    async def asset(request: Request) -> Response:
        name, kind = _ASSETS[request.scope["route"].path]
        return Response((files("plait.server") / "assets" / name).read_bytes(), media_type=kind)

    for path in _ASSETS:
        app.get(path)(asset)


def _language(code: str) -> dict[str, Any]:
    return {"code": code, "name": language_name(code)}
