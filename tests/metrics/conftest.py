import json
import string

import numpy as np
import pytest

from plait.formats.lines import read_lines


@pytest.fixture(scope="session")
def wmt(data):
    """Both references, and each system's output by name."""
    folder = data / "wmt22-de-en"
    references = [read_lines(folder / f"ref.{name}.en") for name in "AB"]
    return references, {path.stem: read_lines(path) for path in sorted(folder.glob("systems/*"))}


@pytest.fixture(scope="session", params=["en", "tr", "ru", "zh", "ug"])
def sample(request, data):
    """A language, 120 real sentences in it, and an imperfect translation of each."""
    language = request.param
    if language == "en":
        references, outputs = request.getfixturevalue("wmt")
        return language, references[0][::16][:120], outputs["LT22"][::16][:120]
    files = {"tr": "tatoeba-en-tr/test", "ru": "tatoeba-ru-en/test"}
    prefix = files.get(language, "mixed-ug-zh/flores-devtest")
    reference = read_lines(data / f"{prefix}.{language}")[:120]
    random = np.random.default_rng(0)
    space = "" if language == "zh" else " "
    output = []
    for line in reference:
        words = line.split() if space else list(line)
        cut = random.integers(len(words))
        words = words[cut : cut + 2] + words[:cut] + words[cut + 2 :]
        kept = [word[: -1 if random.random() < 0.2 else None] for word in words]
        output.append(space.join(filter(None, kept)).strip() or line)
    return language, reference, output


@pytest.fixture(scope="session")
def tiny_xlm_roberta(tmp_path_factory):
    """The configuration and tokenizer of a very small XLM-R, whose pieces are letters."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    folder = tmp_path_factory.mktemp("xlm-roberta")
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces = [*special, "▁", *string.ascii_letters, "."]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "xlm-roberta",
        "vocab_size": len(pieces),
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "max_position_embeddings": 130,
        "initializer_range": 0.5,  # wide, so that different sentences get different scores
    }
    (folder / "config.json").write_text(json.dumps(config))
    return folder
