"""Tiny pretrained encoders with random weights, and a parser, for the toy language pair."""

from types import SimpleNamespace

import pytest
import torch
import transformers

from plait.formats import conllu
from plait.knowledge.parsing import engine, training

POSITIONS = 24
SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64}


@pytest.fixture(scope="session")
def encoders(toy, tmp_path_factory):
    """The folders of a BERT and an XLM-R, with two layers and few positions."""
    home = tmp_path_factory.mktemp("encoders")
    lines = [source for source, _ in toy.unseen]
    letters = sorted({*"".join(lines), *"X0123456789"} - {" "})
    pieces = [*letters, "hund", "kat", "vogel", "haus"]
    wordpieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *pieces,
        *(f"##{p}" for p in pieces),
    ]
    unigrams = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *pieces, *(f"▁{p}" for p in pieces)]
    bert = transformers.BertTokenizer({p: n for n, p in enumerate(wordpieces)}, do_lower_case=False)
    xlmr = transformers.XLMRobertaTokenizer([(piece, -1.0) for piece in unigrams])
    torch.manual_seed(0)
    for name, kind, tokenizer, positions in (
        ("bert", transformers.BertForMaskedLM, bert, POSITIONS),
        ("xlmr", transformers.XLMRobertaForMaskedLM, xlmr, POSITIONS + 2),
    ):
        config = kind.config_class(
            vocab_size=len(tokenizer),
            max_position_embeddings=positions,
            num_hidden_layers=2,
            initializer_range=0.1,
            **SIZES,
        )
        kind(config).save_pretrained(home / name)
        tokenizer.save_pretrained(home / name)
    return SimpleNamespace(bert=home / "bert", xlmr=home / "xlmr", positions=POSITIONS)


@pytest.fixture(scope="session")
def udpipe(toy, tmp_path_factory):
    """The file of a parser that hangs each word from the one before."""
    path = tmp_path_factory.mktemp("parser") / "toy.conllu"
    rows = (
        f"{n + 1}\t{word}\t_\tX\t_\t_\t{n}\t{'dep' if n else 'root'}\t_\t_\n" + "\n" * (word == ".")
        for source, _ in toy.unseen[:20]
        for n, word in enumerate([*source[:-1].split(), "."])
    )
    path.write_text(treebank := "".join(rows), "utf-8")
    _, *options = training.options(conllu.read(path))
    path.with_suffix(".udpipe").write_bytes(engine.train(treebank, ["model=generic", *options]))
    return path.with_suffix(".udpipe")
