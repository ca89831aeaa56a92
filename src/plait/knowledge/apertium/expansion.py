"""A pair's dictionaries as a plain list of word forms and their translations."""

import logging
import re
import tempfile
from pathlib import Path

import msgspec

from plait.cache import digest, remembered
from plait.knowledge.apertium import stream, transducer, transfer
from plait.knowledge.apertium.pair import Pair
from plait.knowledge.apertium.pipeline import Pipeline
from plait.system import Languages

_FIRST = re.compile(f".*{stream.NONWORD}", re.IGNORECASE)
_log = logging.getLogger(__name__)


def expand(pair: str, languages: Languages | None, threads: int) -> list[tuple[str, str]]:
    """Each form that the analyser knows, with the translation of each of its analyses, sorted."""
    found = Pair.find(pair, languages)

    def compute(_: list[int]) -> list[tuple[str, float]]:
        _log.warning("Listing the words of %s, which can take a minute, once.", found.name)
        return [(msgspec.json.encode(_entries(found, threads)).decode(), 1.0)]

    [text] = remembered(digest("expansion", found.version()), [found.name], compute)
    return msgspec.json.decode(text, type=list[tuple[str, str]])


def _entries(found: Pair, threads: int) -> list[tuple[str, str]]:
    forms = [
        (surface, analysis)
        for surface, analysis in transducer.entries(found.stages[0])
        if any(map(str.isalpha, surface)) and not stream.RESERVED.search(surface)
    ]
    analyses = sorted({analysis for _, analysis in forms})
    with tempfile.TemporaryDirectory(prefix="plait-apertium-") as folder:
        stages = transfer.after_tagging(transfer.one_word_stages(found, Path(folder)))
        # Rules give a sentence's first word a capital, so each is asked twice and the second kept.
        asked = [f"^{analysis}$ ^*{stream.NONWORD}$ ^{analysis}$" for analysis in analyses]
        answers = Pipeline(stages, threads).run(asked)
    translations = {
        analysis: stream.decode(_FIRST.sub("", answer), "")
        for analysis, answer in zip(analyses, answers, strict=True)
        if answer and "@" not in answer  # the mark of a word that the bilingual dictionary lacks
    }
    return sorted({(form, text) for form, key in forms if (text := translations.get(key))})
