"""Where a network runs, in which precision, and on how many threads."""

import ctypes
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import torch

from plait.errors import PlaitError
from plait.system import Machine


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    threads: int

    @classmethod
    def find(cls, device: str | None = None, threads: int | None = None) -> Hardware:
        """The named device or else the best one, with a thread for each core we may use."""
        present = {
            "cuda": torch.cuda.is_available(),
            "mps": torch.backends.mps.is_available(),
            "cpu": True,
        }
        choices = [name for name, found in present.items() if found]
        choices += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        device = device or choices[0]
        if device == "cuda" and present["cuda"]:
            device = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
        if device not in choices:
            raise PlaitError(f"There is no device {device!r} here. Use {' or '.join(choices)}.")
        return cls(torch.device(device), Machine.find(threads).threads)

    @classmethod
    def of(cls, machine: Machine) -> Hardware:
        return cls.find(machine.device, machine.threads)

    def __str__(self) -> str:
        if self.is_cpu:
            return f"{self.threads} CPU thread{'s' * (self.threads > 1)}"
        return (
            torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else "Apple GPU"
        )

    @property
    def is_cpu(self) -> bool:
        return self.device.type == "cpu"

    @property
    def favours_bytes(self) -> bool:
        """Whether Plait's int8 products beat any floats. They do not use a matrix unit."""
        flags = torch.cpu.get_capabilities()
        return self.is_cpu and bool(flags.get("avx2")) and not flags.get("amx_bf16")

    def fastest_floats(self) -> str:
        """bfloat16 where the processor has it: emulated, it is slower than float32."""
        if self.device.type == "cuda":
            native = torch.cuda.get_device_capability(self.device) >= (8, 0)
        else:
            flags = torch.cpu.get_capabilities()
            native = self.is_cpu and bool(flags.get("avx512_bf16") or flags.get("amx_bf16"))
        return "bfloat16" if native else "float32"

    def flops(self) -> float:
        """Measure the operations a second that matrix products reach, in the fastest floats."""
        size = 512 if self.is_cpu else 4096
        x = torch.ones(size, size, device=self.device, dtype=getattr(torch, self.fastest_floats()))

        def seconds(_: int) -> float:
            start = time.perf_counter()
            (x @ x)[0, 0].item()
            return time.perf_counter() - start

        with Workers(1) as workers:
            quickest = min(workers.map(seconds, range(20)))
        return 2 * size**3 / quickest * (self.threads if self.is_cpu else 1)


class Workers:
    """Threads that each run whole tasks.

    On operations as small as ours, this beats sharing every operation between the cores, and it
    does not stall when another program takes one of them.
    """

    def __init__(self, count: int, threads_each: int = 1) -> None:
        self.count = count
        self._process = os.getpid()
        torch.get_num_threads()  # fixes the caller's own count before the workers change theirs
        self._start = partial(ThreadPoolExecutor, count, "plait", _confine, (threads_each,))
        self._pool = self._start()

    def map[Task, Result](
        self, work: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> list[Result]:
        if self._process != os.getpid():  # a forked child inherits the pool, but not its threads
            self._process, self._pool = os.getpid(), self._start()
        return list(self._pool.map(work, tasks))

    def share[Task](self, work: Callable[[Task], object], tasks: Sequence[Task]) -> None:
        """Get through many small tasks, each worker taking the next as it comes free."""
        queue = iter(tasks)
        self.map(lambda _: [work(task) for task in queue], range(self.count))

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(cancel_futures=True)


def tune_memory() -> None:
    """Set this process up for a long run of short-lived tensors in ever new shapes."""
    # By default oneDNN keeps a gigabyte of code for shapes that seldom come back.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
    # By default glibc returns each step's tensors to the system, only to fault them back in.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(top_pad, 64 << 20)
        mallopt(mmap_threshold, 32 << 20)


def _confine(threads: int) -> None:
    torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
