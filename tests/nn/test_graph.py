"""Graph attention, against PyTorch Geometric's and against its own definition."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import GATConv

from plait.nn.graph import attention
from plait.nn.graph.attention import GraphAttention, GraphLayer, GraphSettings
from plait.nn.graph.edges import RELATIONS, Graph, relation_number
from plait.nn.layers import initialize
from plait.nn.pooling import pooled

TREES = [[2, 0, 2, 3, 2], [0], [], [3, 3, 0]]
EDGES = torch.tensor([[0, 2, 3, 4, 6, 7], [1, 1, 2, 1, 8, 8]])  # from each dependent to its head
WORDS = 9


def built(kind, width, **settings):
    model = kind(width, GraphSettings(**settings))
    initialize(model, 0)
    return model


def states(width):
    return torch.randn(WORDS, width, generator=torch.Generator().manual_seed(1))


@pytest.mark.parametrize("kernels", [True, False])
@pytest.mark.parametrize(("activation", "heads"), [("elu", 1), ("sigmoid", 3)])
def test_a_layer_equals_gatconv_forward_and_backward(activation, heads, kernels, monkeypatch):
    monkeypatch.setattr(attention, "supports", lambda _: kernels)
    ours = built(GraphLayer, 48, heads=heads, activation=activation)
    theirs = GATConv(48, 48 // heads, heads, bias=False)
    theirs.lin.weight.data = ours.project.weight.data
    theirs.att_dst.data, theirs.att_src.data = ours.vectors.weight.data.view(2, 1, heads, -1)
    x = (3 * states(48)).requires_grad_()
    found = ours(x, Graph.of_trees(TREES))
    expected = theirs(x, torch.cat([EDGES, EDGES.flip(0)], 1))
    expected = getattr(torch.nn.functional, activation)(expected)
    torch.testing.assert_close(found, expected)

    errors = states(48).flip(0)
    found = torch.autograd.grad(found, [x, ours.project.weight, ours.vectors.weight], errors)
    weights = x, theirs.lin.weight, theirs.att_dst, theirs.att_src
    *expected, own, other = torch.autograd.grad(expected, weights, errors)
    expected.append(torch.cat([own, other]).flatten(1))
    torch.testing.assert_close(list(found), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-5), (torch.bfloat16, 0.05)])
def test_the_kernels_equal_pytorch_with_every_option(dtype, error, monkeypatch):
    model = built(GraphAttention, 40, heads=3, residual=True, directions=True, labels=True)
    heads = np.concatenate(TREES).astype(np.int64)
    graph = Graph.of(heads, np.array([5, 1, 0, 3]), np.arange(WORDS))

    def run(dtype):
        out = model.to(dtype)(states(40).to(dtype), graph)
        return out, *torch.autograd.grad(out.square().sum(), list(model.parameters()))

    found = run(dtype)
    monkeypatch.setattr(attention, "supports", lambda _: False)
    assert found[0].shape == (WORDS, 40)
    for ours, plain in zip(found, run(torch.float32), strict=True):
        assert (ours - plain).norm() < error * plain.norm()


@pytest.mark.parametrize("option", ["directions", "labels"])
def test_only_an_option_tells_apart_trees_with_the_same_edges(option):
    heads, relations = (
        ([0, 1], [0, 0]),
        {"directions": ([2, 0], [0, 0]), "labels": ([0, 1], [0, 5])},
    )
    graphs = [
        Graph.of(np.array(h), np.array([2]), np.array(r)) for h, r in (heads, relations[option])
    ]
    for is_on in False, True:
        model = built(GraphAttention, 32, heads=2, **{option: is_on})
        assert torch.allclose(*(model(states(32)[:2], graph) for graph in graphs)) != is_on


@given(
    st.lists(
        st.integers(0, 6).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n))
    )
)
def test_any_heads_give_symmetric_edges_within_each_sentence(trees):
    graph = Graph.of_trees(trees)
    owners = np.repeat(np.arange(len(trees)), [len(tree) for tree in trees] or 0)
    targets = np.arange(len(owners)).repeat(np.diff(graph.starts))
    edges = set(zip(targets.tolist(), graph.sources.tolist(), strict=True))
    assert edges == {(b, a) for a, b in edges} >= {(n, n) for n in range(len(owners))}
    assert (owners[targets] == owners[graph.sources]).all()


def test_subtypes_and_foreign_labels_have_a_relation():
    labels = ["nmod:poss", "ROOT", "sb", ""]
    assert [RELATIONS[relation_number(x)] for x in labels] == ["nmod", "root", "dep", "dep"]
    assert len(set(RELATIONS)) == 37


def test_a_word_is_the_mean_of_its_subwords_or_else_zero():
    x = torch.arange(8.0).view(2, 4, 1)
    ranges = torch.tensor([[[0, 3], [0, 0], [2, 4]], [[1, 2], [1, 2], [0, 0]]])
    assert pooled(x, ranges)[..., 0].tolist() == [[1, 0, 2.5], [5, 5, 0]]
