"""Plait's GRU beside Eole's and JoeyNMT's, on Multi30k German-English.

    python benchmarks/recurrent.py DATA [WORK]

DATA holds `multi30k-de-en`. Run it on an idle machine; it takes about five minutes on two cores.
It installs the peers under WORK, and resumes from the results there: delete WORK for a new run.
"""

from functools import partial
from pathlib import Path
from typing import Any

import peer_eole
import peer_joey
import peer_text
import steady
from measure import lines, remembered

from plait.recipes import tables
from plait.report import Table
from plait.text.corpus import SOURCE, Corpus


def ours(corpus: Path, steps: int, depth: int, _: Path) -> dict[str, Any]:
    changes = {
        "model": tables.read("reference")["model"] | {"positions": "rotary"},  # that is, none
        "encoders": {SOURCE: {"kind": "gru", "view": SOURCE, "hidden": 256}},
        "decoder": {"kind": "gru", "hidden": 512, "depth": depth, "reads": [{"over": [SOURCE]}]},
    }
    pairs = Corpus({SOURCE: lines(corpus / "train", "de")}, lines(corpus / "train", "en"))
    system, result = steady.train(changes, pairs, steps)
    return result | steady.translate(system, {SOURCE: lines(corpus / "test", "de")})


def table(corpus: Path, work: Path, steps: int) -> Table:
    measured = partial(remembered, work)
    text = Path(measured("text", partial(peer_text.prepare, corpus, "de", "en"))["folder"])
    eole = partial(peer_eole.gru, measured("eole-install", peer_eole.install)["command"], text)
    joey = partial(peer_joey.gru, measured("joey-install", peer_joey.install)["command"], text)
    peers = {
        "Eole": measured("eole-gru", partial(eole, steps, True)),
        "JoeyNMT": measured("joey-gru", partial(joey, steps)),
    }
    runs = peers | {
        "Plait": measured("plait-gru", partial(ours, corpus, steps, 1)),
        "Plait, conditional GRU": measured("plait-conditional", partial(ours, corpus, steps, 2)),
        "Eole, no input feeding": measured("eole-unfed", partial(eole, steps, False)),
    }
    return steady.table("GRU", runs, list(peers.values()))


if __name__ == "__main__":
    print(table(*steady.arguments(__doc__, "runs/recurrent")))
