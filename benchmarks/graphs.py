"""One graph attention layer beside PyTorch Geometric's GATConv, forward and backward.

    python benchmarks/graphs.py DATA

Both get the same batches of German PUD trees, with their edges and self-loops ready, in the same
precision, on one thread. Each must also multiply every word by the same matrix: the last columns
give that product's time, and the ratio with it taken away.
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from tabulate import tabulate
from torch_geometric.nn import GATConv

from plait.formats import conllu
from plait.neural.hardware import Hardware, tune_memory
from plait.nn.graph.attention import GraphLayer, GraphSettings
from plait.nn.graph.edges import Graph
from plait.nn.layers import initialize

SENTENCES, BATCHES = 32, 4
SIZES = (64, 4), (192, 4), (768, 4), (768, 6), (1024, 4)  # width and heads


def seconds(run: Callable[[], torch.Tensor], inputs: list[torch.Tensor], errors: torch.Tensor):
    start = time.process_time()
    torch.autograd.grad(run(), inputs, errors)
    return time.process_time() - start


def compare(graph: Graph, width: int, heads: int, dtype: torch.dtype, rounds: int) -> np.ndarray:
    """The quickest of so many turns each: for Plait, GATConv and the product alone."""
    ours = GraphLayer(width, GraphSettings(heads=heads)).to(dtype)
    initialize(ours, 0)
    theirs = GATConv(width, width // heads, heads, add_self_loops=False, bias=False).to(dtype)
    words = len(graph.starts) - 1
    edges = torch.from_numpy(
        np.stack([graph.sources, np.arange(words).repeat(np.diff(graph.starts))])
    )
    x = torch.randn(words, width, dtype=dtype, requires_grad=True)
    rivals = (
        (lambda: ours(x, graph), [x, *ours.parameters()]),
        (lambda: F.elu(theirs(x, edges)), [x, *theirs.parameters()]),
        (lambda: ours.project(x), [x, ours.project.weight]),
    )
    errors = torch.randn_like(x)
    return np.min([[seconds(*rival, errors) for rival in rivals] for _ in range(rounds)], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    tune_memory()
    torch.set_num_threads(1)
    sentences = conllu.read(next((given.data / "ud/UD_German-PUD").glob("*.conllu*")))
    heads, chance = [sentence.tree.heads for sentence in sentences], random.Random(0)
    graphs = [Graph.of_trees(chance.sample(heads, SENTENCES)) for _ in range(BATCHES)]
    rows = []
    for name in sorted({Hardware.find("cpu").fastest_floats(), "float32"}):
        for size in SIZES:
            times = [compare(graph, *size, getattr(torch, name), given.rounds) for graph in graphs]
            ours, theirs, product = 1000 * np.mean(times, axis=0)
            rest = (theirs - product) / (ours - product)
            rows.append((name, *size, ours, theirs, theirs / ours, product, rest))
    header = "Precision,Width,Heads,Plait (ms),GATConv (ms),Ratio,Product (ms),Ratio without it"
    print(tabulate(rows, header.split(","), "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
