"""`opus:NAME` against a server on loopback that follows the OPUS API."""

import io
import json
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from plait.errors import PlaitError
from plait.formats import opus
from plait.formats.locate import locate
from plait.formats.rows import Request


def package(release):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Books.de-en_GB.de", f"Grüße\n{release}\n")
        archive.writestr("../Books.de-en_GB.en_GB", f"Greetings\n{release}\n")
        archive.writestr("Books.de-en_GB.ids", "1\n2\n")
        archive.writestr("LICENSE", "Terms")
    return file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        address = urlsplit(self.path)
        if address.path == "/opusapi/":
            body = self.server.page or json.dumps(self.answer(dict(parse_qsl(address.query))))
            body = body.encode()
        else:
            body = package(address.path.split("/")[2])[: self.server.cut]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def answer(self, query):
        if "languages" in query:
            return {"languages": ["de", "en_GB", "zh_CN", "zh_TW"] * (query["corpus"] == "Books")}
        query["source"], query["target"] = sorted([query["source"], query["target"]])
        if query.get("version") == "latest":
            query["version"] = "v2"
        rows = [
            {"corpus": "Books", "source": "de", "target": "en_GB", "preprocessing": "moses"}
            | {"version": release, "size": 1, "documents": "", "alignment_pairs": 2}
            | {"url": f"{self.server.address}/OPUS-Books/{release}/moses/de-en_GB.txt.zip"}
            for release in ("v1", "v2")
        ]
        found = [row for row in rows if query.items() <= row.items()]
        return {"corpora": [row | self.server.changes for row in found]}

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """The only address that these tests can look up is this server's."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        server.asked, server.changes, server.page, server.cut = [], {}, "", None
        resolve = socket.getaddrinfo

        def only_ours(host, port, *more):
            assert (host, port) == server.server_address
            return resolve(host, port, *more)

        monkeypatch.setattr(socket, "getaddrinfo", only_ours)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("PLAIT_OPUS", f"{server.address}/opusapi/")
        monkeypatch.setenv("PLAIT_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def pairs(name, source="de", target="en", encoding="utf-8", notes=None):
    request = Request(source, target, encoding)
    (part,) = locate(Path(name), request, [] if notes is None else notes)
    return [(left, right) for _, left, right, _ in part.rows(request)]


def test_a_corpus_is_downloaded_once_for_both_directions(server, tmp_path, capfd):
    notes = []
    assert pairs("opus:Books", notes=notes) == [("Grüße", "Greetings"), ("v2", "v2")]
    assert len(server.asked) == 3
    assert pairs("opus:Books", "en", "de", "windows-1252")[0] == ("Greetings", "Grüße")
    assert len(server.asked) == 3
    (licence,) = tmp_path.rglob("LICENSE")
    assert notes == [f"opus:Books is release v2, kept with its terms of use in {licence.parent}."]
    assert not list(tmp_path.rglob("*en_GB"))
    assert capfd.readouterr() == ("", "")


def test_a_release_and_other_codes():
    assert pairs("opus:Books@v1", "eng", "de-AT") == [("Greetings", "Grüße"), ("v1", "v1")]


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("opus:books", "en", "no corpus called books"),
        ("opus:Books@v9", "en", "de with en_GB in the release 'v9'.*Books@v1, opus:Books@v2"),
        ("opus:Books", "fr", "has de for de and fr"),
        ("opus:Books", "zh", "has de, zh_CN, zh_TW for de and zh"),
        ("opus:", "en", "write opus:NAME"),
        ("opus:../Books", "en", "write opus:NAME"),
    ],
)
def test_mistakes_are_named(name, target, message):
    with pytest.raises(PlaitError, match=message):
        pairs(name, "de", target)


@pytest.mark.parametrize(
    ("fault", "value", "message"),
    [
        ("cut", 100, "cut short"),
        ("page", "<html>Down for repairs</html>", "could not be fetched from http://127.0.0.1"),
        ("page", '{"languages": 3}', "could not be fetched"),
        ("changes", {"size": 30_000_000}, "over 2 GiB"),
        ("changes", {"url": Path(__file__).as_uri()}, "not on the web"),
    ],
)
def test_a_failure_leaves_nothing_in_the_cache(server, monkeypatch, fault, value, message):
    with monkeypatch.context() as patch:
        patch.setattr(server, fault, value)
        with pytest.raises(PlaitError, match=message):
            pairs("opus:Books")
    assert len(pairs("opus:Books")) == 2


def test_a_silent_server_is_given_up_on(server, monkeypatch):
    server.shutdown()  # it still listens
    monkeypatch.setattr(opus, "TIMEOUT", 0.05)
    with pytest.raises(PlaitError, match=r"timed out.*set PLAIT_OPUS"):
        pairs("opus:Books")
    assert socket.getdefaulttimeout() is None
