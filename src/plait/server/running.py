"""Opening the port, and serving until told to stop."""

import gc
import ipaddress
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress

import uvicorn

from plait.api.serving import Model, Shelf, language_name
from plait.errors import PlaitError
from plait.server.access import Access
from plait.server.app import create

_GRACE = 3  # seconds that requests get to finish, once the server is told to stop
_KEEP_ALIVE = 75  # seconds: longer than clients keep a connection, so they never meet a closing one


def serve(models: Iterable[Model], host: str, port: int, access: Access) -> None:
    with listen(host, port) as listener:  # before the models are read, since it fails sooner
        shelf = Shelf(list(models))
        shelf.detect(["a"])  # loads the identifier
        ready = server(shelf, access)
        # The models stay for good, but what requests leave behind must not pile up.
        gc.freeze()
        gc.set_threshold(10_000)
        _announce(shelf, listener, access)
        with suppress(KeyboardInterrupt):
            ready.run([listener])


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:  # which would mean every address
        raise PlaitError("--host is empty. Give an address, or leave it out.")
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        why = str(error.strerror).partition(" (")[0]
        raise PlaitError(
            f"Cannot listen on {host}, port {port}: {why}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, a body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server(shelf: Shelf, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        create(shelf, access),
        access_log=False,  # an address can hold the user's text, the key or a file's token
        log_level="error",
        server_header=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=_GRACE,
    )
    return uvicorn.Server(config)


def _announce(shelf: Shelf, listener: socket.socket, access: Access) -> None:
    host, port = listener.getsockname()[:2]
    pairs = ", ".join(" to ".join(map(language_name, pair)) for pair in shelf.models)
    place = f"[{host}]" if ":" in host else host
    print(f"Serving {pairs} at http://{place}:{port} (Ctrl-C stops it)", file=sys.stderr)
    if not (ipaddress.ip_address(host).is_loopback or access.needs_key):
        print("Anyone who can reach this address can use it. --key limits that.", file=sys.stderr)
