"""MonoTransQuest (Ranasinghe et al., 2020): quality from the source and the output alone."""

from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from plait.errors import PlaitError, require
from plait.metrics.metric import Array, MeanMetric
from plait.metrics.texts import Texts


class TransQuest(MeanMetric, frozen=True):
    """`model` is a hub name or a folder: an encoder with one regression output and no sigmoid."""

    needs_reference = False
    needs_source = True

    model: str = "TransQuest/monotransquest-da-multilingual"
    batch_size: Annotated[int, msgspec.Meta(ge=1)] = 16
    max_tokens: Annotated[int, msgspec.Meta(ge=8)] = 512
    device: str | None = None

    @property
    def title(self) -> str:
        return "TransQuest"

    def fractions(self, texts: Texts) -> Array:
        import torch

        assert texts.source is not None
        tokenizer, model = self._load()
        try:
            model.to(self.device or ("cuda" if torch.cuda.is_available() else "cpu"))
        except (RuntimeError, AssertionError) as error:
            raise PlaitError(f"There is no device {self.device}. Try device=cpu.") from error
        # XLM-R's positions start at 2.
        limit = min(self.max_tokens, model.config.max_position_embeddings - 2)
        rows = [list(zip(texts.source, output, strict=True)) for output in texts.outputs]
        # Systems often agree, so each pair is scored once; sorted, so that batches hold no padding.
        pairs = sorted(set().union(*rows), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
        scores: dict[tuple[str, str], float] = {}
        for start in range(0, len(pairs), self.batch_size):
            batch = pairs[start : start + self.batch_size]
            sources, outputs = map(list, zip(*batch, strict=True))
            inputs = tokenizer(
                sources,
                outputs,
                padding=True,
                truncation=True,
                max_length=limit,
                return_tensors="pt",
            )
            with torch.inference_mode():
                logits = model(**inputs.to(model.device)).logits
            scores.update(zip(batch, logits[:, 0].tolist(), strict=True))
        return np.array([[scores[pair] for pair in row] for row in rows])

    def settings(self, texts: Texts) -> dict[str, object]:
        return {"nrefs": 0, "model": self.model, "max_tokens": self.max_tokens}

    def _load(self) -> tuple[Any, Any]:
        transformers = require("transformers", "pretrained")
        folder = Path(self.model).expanduser()
        name = str(folder) if folder.is_dir() else self.model
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise PlaitError(
                f"Cannot load {self.model}: {reason}\n"
                "Name a hub model or a folder, as in transquest:model=NAME."
            ) from error
        # Transformers gives a plain encoder a random output layer, whose scores would be noise.
        if loading["missing_keys"] or model.config.num_labels != 1:
            raise PlaitError(
                f"{self.model} has no trained layer with one output. "
                "Name a MonoTransQuest model, as in transquest:model=NAME."
            )
        return tokenizer, model.eval()
