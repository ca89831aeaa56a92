"""`plait serve`, with a trained model."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import plait
from plait.server import running
from plait.server.running import listen


def test_from_start_to_stop(model, toy):
    lines = [source for source, _ in toy.unseen]
    expected = plait.load(model).translate(lines)
    command = [sys.executable, "-m", "plait", "serve", str(model), "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PLAIT_API_KEY": "sesame"}, **pipes) as server:
        try:
            greeting = server.stdout.readline()
            url = re.match(r"Serving German to English at (http://127.0.0.1:\d+) ", greeting)[1]
            pair = {"source": "de", "target": "en"}
            with httpx.Client(base_url=url, timeout=20) as client, ThreadPoolExecutor(16) as pool:

                def ask(q, path="/translate", **more):
                    fields = pair | {"q": q, "api_key": "sesame"} | more
                    return client.post(path, params=fields).json()

                assert [one["translatedText"] for one in pool.map(ask, lines)] == expected
                found = ask(lines[0], alternatives=2)
                assert found["translatedText"] == expected[0]
                assert len(set(found["alternatives"]) - {expected[0]}) == 2
                assert "api_key" in ask(lines[0], api_key="")["error"]
                card = ask("", "/page/card")["card"]
                assert card["data"]["train"] > 1000
                assert "sketch" not in card["data"]
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stdout.read() == ""  # no text, no key, no traceback
    assert server.returncode == 0


def test_a_glossary_and_other_knowledge(toy, run, monkeypatch, tmp_path):
    served, terms, words = [], tmp_path / "terms.csv", tmp_path / "words.tsv"
    monkeypatch.setattr(running, "serve", lambda models, *_: served.extend(models))
    toy.train(tmp_path / "model", knowledge=f"dictionary:{toy.dictionary}")
    terms.write_text("en;de\ncafé;Haus\n", encoding="cp1252")
    words.write_text("hund\tcur\n")
    options = "--glossary", terms, "--encoding", "cp1252", "--with"
    assert run("serve", tmp_path / "model", *options, f"dictionary:{words}")[0] == 0
    assert "café" in served[0].translate(["Ein Haus."])[0].lower()
    assert served[0].proposals(["hund"]) == [{"dictionary": "cur"}]
    assert "requests cannot" in run("serve", tmp_path / "model", *options, f"outputs:{words}")[2]


@pytest.mark.parametrize("option", ["--glossary", "--with"])
def test_it_must_be_clear_which_model_an_option_is_for(run, option):
    status, _, error = run("serve", "de-en", "en-de", option, "terms.csv")
    assert (status, option in error) == (1, True)


def test_a_port_in_use(run):
    with listen("127.0.0.1", 0) as taken:
        status, _, error = run("serve", "model", "--port", taken.getsockname()[1])
    assert status == 1
    assert "already in use. Choose another --port" in error


def test_an_empty_key_does_not_mean_no_key(run, monkeypatch):
    monkeypatch.setenv("PLAIT_API_KEY", "")
    assert "The key is empty" in run("serve", "model", "--port", 0)[2]


def test_other_commands_do_not_import_the_server():
    code = "import sys, plait.cli; sys.exit('fastapi' in sys.modules or 'uvicorn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
