"""What a server asks of its models: their languages, their translations, and the reasons."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Self

import msgspec
from babel import localedata
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from plait.api import documents
from plait.api.documents import Place
from plait.combination.pipeline import Echo, Pipeline, Supplied, chain
from plait.documents import segments
from plait.documents.translator import Translator
from plait.errors import PlaitError
from plait.recipes.card import Card
from plait.system import Languages
from plait.text.labels import canonical
from plait.text.languages import primary

DOUBTFUL = 0.5  # below this confidence, the model gave its own words less than even odds
_LINE_BREAK = re.compile("(\r\n|[\n\v\f\r\x85\u2028\u2029])")
_SAMPLE = 1000  # characters from which a language is detected
_PLAUSIBLE = 5  # a language among this many of the identifier's guesses may well be the one


class Sentence(msgspec.Struct):
    before: str  # the spaces or line breaks between this translation and the last
    source: str
    text: str
    confidence: float
    doubtful: bool


class Detection(msgspec.Struct):
    confidence: float  # from 0 to 100
    language: str


class Model:
    """A translator for texts of any number of lines. Methods give one result for each text."""

    def __init__(self, translator: Translator, card: Card | None = None) -> None:
        self.translator, self.card = translator, card
        system, profile = translator.system, translator.profile
        self.languages = Languages(profile.source, profile.target)
        self.alphabet = frozenset(profile.alphabet)
        views = system.views if isinstance(system, Pipeline) else {}
        self.views = {
            name: Translator(chain(views, Echo(name)), profile)
            for name, view in views.items()
            if view.translates
        }
        self.lacks = [name for name, view in views.items() if isinstance(view, Supplied)]

    @classmethod
    def ready(cls, place: Place, translator: Translator) -> Self:
        """What `load` gave, run once so that the first request does not wait for its kernels."""
        model = cls(translator, Card.find(Path(place)))
        if "und" in model.languages:
            raise PlaitError(f"{place} names no languages. Rename it to hold them, as in br-fr.")
        if model.lacks:
            raise PlaitError(
                f"{place} reads another system's output ({model.lacks[0]}), which requests cannot "
                "bring. Use `plait translate --with` for this model."
            )
        model.alternatives([min(filter(str.isalpha, model.alphabet), default="a")], 1)
        return model

    def translate(self, texts: Sequence[str]) -> list[str]:
        return [found[0] for found in self._versions(texts, 1)]

    def translate_html(self, texts: Sequence[str]) -> list[str]:
        return documents.translate_html(self.translator, texts)

    def alternatives(self, texts: Sequence[str], count: int) -> list[list[str]]:
        """The usual translation, then up to `count` others."""
        # An n-best search prunes nothing, so its own first may not be the usual one.
        both = zip(self.translate(texts), self._versions(texts, count + 1), strict=True)
        return [list(dict.fromkeys([best, *others]))[: count + 1] for best, others in both]

    def proposals(self, texts: Sequence[str]) -> list[dict[str, str]]:
        """What each of the model's views makes of a line."""
        columns = {name: view.translate(texts) for name, view in self.views.items()}
        return [{name: columns[name][row] for name in columns} for row in range(len(texts))]

    def sentences(self, texts: Sequence[str]) -> list[list[Sentence]]:
        """The translation, sentence by sentence."""
        cut = [list(self._cut(text)) for text in texts]
        found = iter(self.translator.propose([source for parts in cut for _, source in parts]))
        results = []
        for parts in cut:
            row = []
            for before, source in parts:
                text, confidence = next(found)[0]
                row.append(Sentence(before, source, text, confidence, confidence < DOUBTFUL))
            for last, this in pairwise(row):
                if "\n" not in this.before:
                    joined = segments.join([last.text, this.text])
                    this.before = "" if joined == last.text + this.text else " "
            results.append(row)
        return results

    def public_card(self) -> dict[str, Any] | None:
        """The card, without the hashes by which its training text could be recognised."""
        if self.card is None:
            return None
        card: dict[str, Any] = msgspec.to_builtins(self.card)
        del card["fingerprint"], card["data"]["sketch"]
        return card

    def _versions(self, texts: Sequence[str], count: int) -> list[list[str]]:
        """Up to `count` translations, with the line breaks as they were."""
        cut = [_LINE_BREAK.split(text) for text in texts]  # lines and breaks by turns
        lines = [line for parts in cut for line in parts[::2]]
        found, results = iter(self.translator.propose(lines, count=count)), []
        for parts in cut:
            ranked, versions = list(islice(found, len(parts) // 2 + 1)), []
            for rank in range(max(map(len, ranked))):
                parts[::2] = [line[rank if rank < len(line) else 0].text for line in ranked]
                versions.append("".join(parts))
            results.append(versions)
        return results

    def _cut(self, text: str) -> Iterator[tuple[str, str]]:
        """Each sentence, after the white space before it."""
        gap = ""
        for line in _LINE_BREAK.split(text)[::2]:
            for sentence in self.translator.sentences(line):
                if sentence.strip():
                    yield gap + sentence[: -len(sentence.lstrip())], sentence.strip()
                    gap = ""
            gap += "\n"


class Shelf:
    """Models, by their languages."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.models: dict[Languages, Model] = {}
        for model in models:
            if self.models.setdefault(model.languages, model) is not model:
                raise PlaitError(
                    "Two models translate from {} to {}, and a request cannot choose between "
                    "them. Serve one on another --port.".format(*model.languages)
                )
        self.codes = list(dict.fromkeys(code for pair in self.models for code in pair))

    def find(self, source: str, target: str) -> Model | None:
        """The model for a pair, or none if the text is in the target language already."""
        if exact := self.models.get(Languages(source, target)):
            return exact
        for pair, model in self.models.items():
            if _fits(source, pair.source) and _fits(target, pair.target):
                return model
        if _fits(source, target) and any(_fits(target, code) for code in self.codes):
            return None
        raise self._lacks(source, target)

    def detect(self, texts: Sequence[str], target: str | None = None) -> list[list[Detection]]:
        """The source languages that each text may be in, likeliest first.

        Given a target, they are those that lead there, and the target if it is a source too.
        """
        pairs = [p for p in self.models if target is None or _fits(target, p.target)]
        if not pairs:
            raise self._lacks("auto", str(target))
        pairs += [p for p in self.models if target is not None and _fits(target, p.source)]
        alphabets = {pair.source: self.models[pair].alphabet for pair in pairs}
        return [_ranked(text.strip()[:_SAMPLE], alphabets) for text in texts]

    def _lacks(self, source: str, target: str) -> PlaitError:
        pairs = ", ".join(f"{pair.source} to {pair.target}" for pair in self.models)
        return PlaitError(f"No model here translates from {source} to {target}, only {pairs}.")


def language_name(code: str) -> str:
    """The English name, or the code itself for a language that has none."""
    name = localedata.load("en")["languages"].get(canonical(code))
    return code if name is None else str(name) if _is_bare(code) else f"{name} ({code})"


def _is_bare(code: str) -> bool:
    return primary(code) == code.lower()


def _fits(asked: str, code: str) -> bool:
    """Clients spell languages in many ways, but `sr-Latn` is never `sr-Cyrl`."""
    if _is_bare(asked) or _is_bare(code):
        return canonical(asked) == canonical(code)
    return asked.lower().replace("_", "-") == code.lower().replace("_", "-")


def _ranked(text: str, alphabets: dict[str, frozenset[str]]) -> list[Detection]:
    """A language that the identifier lacks comes after those that it finds plausible, and before
    the rest. Among such languages, the one whose model has seen most of the letters is first."""
    identifier, labels = _identifier()
    guesses = {label: (place, p) for place, (label, p) in enumerate(identifier.rank(text))}
    unknown = _PLAUSIBLE - 0.5, 0.0
    found = {code: guesses.get(labels.get(canonical(code)), unknown) for code in alphabets}
    unseen = {code: sum(c not in alphabets[code] for c in text) for code in alphabets}
    order = sorted(alphabets, key=lambda code: (found[code][0], unseen[code]))
    return [Detection(round(100.0 * found[code][1], 1), code) for code in order]


@cache
def _identifier() -> tuple[LanguageIdentifier, dict[str, str]]:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    return identifier, {canonical(label): label for label in identifier.labels}
