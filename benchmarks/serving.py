"""`plait serve` under many clients, beside translating the same lines as one batch.

    python benchmarks/serving.py MODEL FILE [--requests N] [--clients N]

FILE holds some hundreds of distinct sentences in the model's source language. Each request is one
of them, and each answer is checked against the batch's. The clients share the server's cores.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from libretranslate_aio import LibreTranslate
from libretranslatepy import LibreTranslateAPI
from measure import PLAIT

import plait
from plait.formats.lines import read_lines
from plait.report import Table

ROUNDS = 5  # the batch and the server take turns, so that both meet the same machine
ALONE = 200  # sentences sent one at a time


class Case(NamedTuple):
    body: bytes
    expected: str


class Reply(NamedTuple):
    seconds: float
    failed: bool
    wrong: bool


@contextmanager
def server(model: str) -> Iterator[tuple[int, int]]:
    """Gives its process and its port."""
    command = [*PLAIT, "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            if not (address := re.search(r"127\.0\.0\.1:(\d+)", greeting)):
                raise SystemExit(greeting)
            yield process.pid, int(address[1])
        finally:
            process.terminate()


async def client(port: int, cases: Iterator[Case]) -> list[Reply]:
    """Bare HTTP on one connection, since a client library costs more than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = b"POST /translate HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n"
    replies = []
    for body, expected in cases:
        start = time.perf_counter()
        writer.write(head + b"content-length: %d\r\n\r\n" % len(body) + body)
        headers = await reader.readuntil(b"\r\n\r\n")
        size = int(re.search(rb"content-length: (\d+)", headers)[1])
        text = json.loads(await reader.readexactly(size)).get("translatedText")
        replies.append(
            Reply(time.perf_counter() - start, text is None, text not in (None, expected))
        )
    writer.close()
    return replies


async def crowd(port: int, cases: Iterator[Case], clients: int) -> list[Reply]:
    each = await asyncio.gather(*(client(port, cases) for _ in range(clients)))
    return [reply for replies in each for reply in replies]


def libraries(port: int, line: str, source: str, target: str) -> list[str]:
    """What each client library gets for a line."""
    os.environ["no_proxy"] = "127.0.0.1"
    url = f"http://127.0.0.1:{port}"
    with LibreTranslate(base_url=url) as theirs:
        found = theirs.translate(line, source=source, target=target).translated_text
    return [found, LibreTranslateAPI(url).translate(line, source, target)]


def megabytes(process: int) -> float:
    """Resident memory."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) * 1024 / 1e6


def main(model: str, file: Path, requests: int, clients: int) -> None:
    translator, lines = plait.load(model), list(dict.fromkeys(read_lines(file)))[:requests]
    pair = {"source": translator.profile.source, "target": translator.profile.target}
    bodies = (json.dumps(pair | {"q": line}).encode() for line in lines)
    cases, rows = cycle(map(Case, bodies, translator.translate(lines), strict=True)), []
    with server(model) as (process, port):
        agree = libraries(port, lines[0], **pair) == translator.translate(lines[:1]) * 2
        alone = asyncio.run(crowd(port, islice(cases, ALONE), 1))
        for done in range(1, ROUNDS + 1):
            start = time.perf_counter()
            translator.translate(lines)
            middle = time.perf_counter()
            replies = asyncio.run(crowd(port, islice(cases, requests // ROUNDS), clients))
            batch, served = (
                len(lines) / (middle - start),
                len(replies) / (time.perf_counter() - middle),
            )
            seconds, failed, wrong = zip(*replies, strict=True)
            counts = done * len(replies), batch, served, 1000 * statistics.median(seconds)
            counts += sum(failed), sum(wrong), megabytes(process)
            rows.append([*(f"{count:,.0f}" for count in counts), f"{served / batch:.2f}"])
    header = ["Requests", "Batch/s", "Served/s", "Median ms", "Errors", "Wrong", "MB", "Of batch"]
    print(Table(header, rows, "r" * len(header)))
    median = 1000 * statistics.median(reply.seconds for reply in alone)
    bad = sum(reply.failed or reply.wrong for reply in alone)
    print(f"\nOne client: {median:.1f} ms at the median, and {bad} of {ALONE} failed or wrong.")
    print(f"libretranslate-aio and libretranslatepy got {'the same' if agree else 'another'} text.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("file", type=Path)
    parser.add_argument("--requests", type=int, default=50_000)
    parser.add_argument("--clients", type=int, default=32)
    main(**vars(parser.parse_args()))
