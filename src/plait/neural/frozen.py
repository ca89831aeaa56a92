"""A pretrained encoder that does not learn, so that a sentence's states are computed only once."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from plait.cache import cache_folder, digest, remembered
from plait.neural.pretrained import Pretrained
from plait.nn.int8.twins import ByLength
from plait.nn.pretrained import AnyBody, Dropout, Layers, Mix, mixed


class Frozen:
    """Stands for a `Body`, and gives its layers already mixed into one.

    On a CPU it runs in int8, in training as in translation, so the two see the same states.
    """

    def __init__(self, pretrained: Pretrained, mix: Mix, device: torch.device) -> None:
        self._pretrained, self._mix, self._is_cpu = pretrained, mix, device.type == "cpu"
        body = pretrained.body().requires_grad_(False)
        for module in body.modules():
            if isinstance(module, Dropout):
                module.p = 0.0  # or the noise of a sentence's first step would stay with it
        self._body: AnyBody = ByLength(body) if self._is_cpu else body.to(device)
        self._store: str | None = None

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Keep states in the cache meanwhile. A GPU computes them faster than a disk gives them."""
        if self._is_cpu:
            weights = hashlib.sha256()
            for tensor in self._pretrained.model.state_dict().values():
                weights.update(tensor.contiguous().numpy().data)
            config = self._pretrained.model.config.to_json_string()
            self._store = f"states-{digest(config, weights.hexdigest(), self._mix)}"
        try:
            yield
        finally:
            self._store = None

    def __call__(self, ids: Tensor, mask: Tensor) -> Layers:
        states = self._recall(self._store, ids, mask) if self._store else self._compute(ids, mask)
        return (states,)

    def _compute(self, ids: Tensor, mask: Tensor) -> Tensor:
        with torch.no_grad():
            return mixed(self._body(ids, mask), self._mix).half()

    def _recall(self, store: str, ids: Tensor, mask: Tensor) -> Tensor:
        lengths = mask.sum(1).tolist()
        rows = zip(ids.numpy(), lengths, strict=True)
        keys = [hashlib.sha256(row[:length].tobytes()).hexdigest() for row, length in rows]

        def compute(rows: list[int]) -> list[tuple[bytes, float]]:
            found = zip(rows, self._compute(ids[rows], mask[rows]).numpy(), strict=True)
            keep = float(_has_room(store))
            return [(states[: lengths[row]].tobytes(), keep) for row, states in found]

        known = remembered(store, keys, compute)
        states = np.zeros((*ids.shape, self._pretrained.width), np.float16)
        for row, content in enumerate(known):
            states[row, : lengths[row]].reshape(-1)[:] = np.frombuffer(content, np.float16)
        return torch.from_numpy(states)


def _has_room(store: str) -> bool:
    """A store may take a third of the disk space that would be free without it."""
    folder = cache_folder()
    used = sum(path.stat().st_size for path in folder.glob(f"{store}.sqlite"))
    return 2 * used < shutil.disk_usage(folder).free
