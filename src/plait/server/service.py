"""The served models behind their queues: a request's fields in, its answer out."""

import re
from collections.abc import Sequence
from typing import Any

from plait.api.serving import Detection, Model, Shelf
from plait.server.fields import Document, Pair, Passage, Translation, listed
from plait.server.files import File, Files
from plait.server.limits import Refusal
from plait.server.queues import InTurns, Queue

AUTO = "auto"
_TAG = re.compile(r"<[^<>]*>")
_PAGE_ALTERNATIVES = 3


class Service:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf, self.files = shelf, Files()
        self._queues = {model: Queue() for model in shelf.models.values()}
        self._detector = Queue()

    async def translate(self, asked: Translation) -> dict[str, Any]:
        texts, columns = listed(asked.q), dict[str, list[Any]]()
        if asked.source == AUTO:
            plain = [_TAG.sub(" ", text) for text in texts] if asked.format == "html" else texts
            columns["detectedLanguage"] = [f[0] for f in await self.detect(plain, asked.target)]
            sources = [detection.language for detection in columns["detectedLanguage"]]
        else:
            sources = [asked.source] * len(texts)
        found: dict[int, list[str]] = {}
        for source in dict.fromkeys(sources):
            some = {row: text for row, text in enumerate(texts) if sources[row] == source}
            versions = await self._versions(source, list(some.values()), asked)
            found.update(zip(some, versions, strict=True))
        columns["translatedText"] = [found[row][0] for row in range(len(texts))]
        if asked.alternatives:
            columns["alternatives"] = [found[row][1:] for row in range(len(texts))]
        return {
            k: column[0] if isinstance(asked.q, str) else column for k, column in columns.items()
        }

    async def _versions(self, source: str, texts: list[str], asked: Translation) -> list[list[str]]:
        """Each text's translation, then its alternatives."""
        if model := self.shelf.find(source, asked.target):
            ask = self._queues[model].ask
            if asked.format == "html":
                texts = await ask(model.translate_html, texts)
            elif asked.alternatives:
                return await ask(model.alternatives, texts, asked.alternatives)
            else:
                texts = await ask(model.translate, texts)
        return [[text] for text in texts]

    async def detect(
        self, texts: Sequence[str], target: str | None = None
    ) -> list[list[Detection]]:
        return await self._detector.ask(self.shelf.detect, texts, target)

    async def translate_file(self, asked: Document) -> str:
        """Gives the result's token."""
        file = await File.of(asked.file)
        if asked.source == AUTO:
            sample = await self.files.text_of(file, asked.target)
            asked.source = (await self.detect([sample], asked.target))[0][0].language
        model = self.model(asked)
        shared = InTurns(model.translator.system, self._queues[model])
        return await self.files.translate(model.translator.with_system(shared), file)

    async def sentences(self, asked: Passage) -> dict[str, Any]:
        model = self.model(asked)
        return {"sentences": (await self._queues[model].ask(model.sentences, [asked.q]))[0]}

    async def options(self, asked: Passage) -> dict[str, Any]:
        """The other ways to put one sentence: the model's own, and its views'."""
        model = self.model(asked)
        [versions] = await self._queues[model].ask(
            model.alternatives, [asked.q], _PAGE_ALTERNATIVES
        )
        [proposals] = await self._queues[model].ask(model.proposals, [asked.q])
        return {"alternatives": versions[1:], "proposals": proposals}

    def model(self, asked: Pair) -> Model:
        if model := self.shelf.find(asked.source, asked.target):
            return model
        raise Refusal(f"The source and the target are both {asked.target}.")

    def close(self) -> None:
        """A file in progress fails at its next turn, and is deleted."""
        for queue in *self._queues.values(), self._detector:
            queue.close()
        self.files.close()
