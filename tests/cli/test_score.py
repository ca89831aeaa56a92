import json
import subprocess
import sys
import unicodedata

import pytest
from typer.testing import CliRunner

import plait
from plait.cli import app
from plait.cli.score import METRICS_HELP
from plait.metrics.catalogue import METRICS

REFERENCE = "Le chat déçu dort sur le lit.\nIl pleut\u2028encore\raujourd'hui.\n"
OUTPUT = "Le chat déçu dort sur un lit.\nIl pleut aujourd'hui.\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ref.fr").write_bytes(REFERENCE.encode())
    (tmp_path / "out.fr").write_bytes(OUTPUT.encode())


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0
    return result


def test_json_holds_what_python_gives():
    result = run("score ref.fr out.fr ref.fr --to fr --metrics bleu,ter --sentences --t-test")
    scores = plait.score("ref.fr", "out.fr", language="fr", metrics="bleu,ter")
    data = json.loads(result.stdout)
    assert [system["name"] for system in data["systems"]] == ["out.fr", "ref.fr"]
    assert data["systems"][0]["scores"] == scores[0].scores
    assert data["systems"][0]["sentences"] == scores[0].sentences
    assert data["metrics"]["ter"]["signature"].startswith("nrefs:1|case:lc-fr|tok:none")
    assert data["comparisons"][0]["t_test"]["mean"] > 0
    assert result.stderr == "Note: ref.fr is the same text as the reference.\n"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (OUTPUT.replace("\n", "\r\n").encode("utf-8-sig"), ""),
        (OUTPUT.encode("utf-16"), ""),
        (unicodedata.normalize("NFD", OUTPUT).rstrip().encode(), ""),
        (OUTPUT.replace("\nIl", " \n\ufeffIl").encode(), ""),
        (OUTPUT.encode("cp1252"), "--encoding windows-1252"),
    ],
)
def test_however_a_file_was_saved(tmp_path, content, options):
    (tmp_path / "ref.fr").write_bytes(REFERENCE.encode("utf-8-sig"))
    line = "score ref.fr out.fr --to fr --metrics bleu,chrf,ter,levenshtein --json "
    clean = run(line).stdout
    (tmp_path / "out.fr").write_bytes(content)
    assert run(line + options).stdout == clean


def test_chinese_is_recognised_without_being_named(tmp_path):
    (tmp_path / "ref").write_text("我今天想去学校。\n", encoding="utf-8")
    (tmp_path / "out").write_text("我今天想去商店。\n", encoding="utf-8")
    assert "tok:zh" in run("score ref out").stdout
    for code in ("zh_CN", "zho_Hans", "cmn"):
        assert run("score ref out").stdout == run(f"score ref out --to {code}").stdout


def test_analyze_errors():
    data = json.loads(run("analyze errors ref.fr out.fr --to br --json").stdout)
    counts = data["systems"][0]["counts"]
    assert (counts["missing"], counts["lexical"], counts["total"]) == (1, 1, 2)


def test_help_names_every_metric():
    assert set(METRICS) <= set(METRICS_HELP.replace(",", " ").split())


@pytest.mark.parametrize(
    ("line", "slow"),
    [
        ("score --help", "numpy"),
        ("score ref.fr out.fr", "jinja2"),
        ("combine ref.fr out.fr", "sacrebleu"),
    ],
)
def test_nothing_slow_is_imported(line, slow):
    command = [sys.executable, "-X", "importtime", "-m", "plait", *line.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {row.split()[-1] for row in log.splitlines()}
    assert "typer" in imported
    assert not imported & {slow, "torch", "numba", "scipy", "transformers"}
