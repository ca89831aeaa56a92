"""Marian models, against `transformers` on small ones of that layout."""

import io
import json
import random
import re
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import sentencepiece
import torch
from huggingface_hub.errors import EntryNotFoundError
from hypothesis import given
from hypothesis import strategies as st
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

import plait
from plait import PlaitError
from plait.api.serving import Model
from plait.neural.batches import Examples
from plait.neural.checkpoint import Checkpoint
from plait.neural.columns import Column
from plait.nn.network import Network
from plait.nn.predictor import Predictor
from plait.recipes import published
from plait.system import Machine
from plait.text.subwords import END

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

GERMAN = "Hund Katze Vogel Haus sieht mag groß rot"
ENGLISH = "dog cat bird house sees likes big red"
LEXICON = dict(zip(GERMAN.split(), ENGLISH.split(), strict=True))
CPU = Machine(1)


def pairs(count, seed, lexicon=LEXICON, numbers=0.7):
    """Word for word, with numbers and names of products to copy."""
    chance, found = random.Random(seed), []
    for _ in range(count):
        words = chance.sample(sorted(lexicon), chance.randint(2, 4))
        if chance.random() < numbers:
            copied = chance.choice(["", "X"]) + "".join(chance.sample("0123456789", 3))
            words.insert(chance.randint(1, len(words)), copied)
        sides = " ".join(words), " ".join(lexicon.get(word, word) for word in words)
        found.append(tuple(f"{side[0].upper()}{side[1:]}." for side in sides))
    return found


def lay_out(folder, languages=(), **config):
    """An untrained model, with its files and the order of its ids as in OPUS-MT."""
    folder.mkdir()
    pieces = list(languages)
    for side, lines in zip(("source", "target"), zip(*pairs(400, 0), strict=True), strict=True):
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*lines, "(Hund), rot?"]),
            model_writer=model,
            vocab_size=60,
            hard_vocab_limit=False,
            character_coverage=1.0,
            split_digits=True,
            minloglevel=2,
        )
        (folder / f"{side}.spm").write_bytes(model.getvalue())
        found = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        pieces += [found.id_to_piece(at) for at in range(3, len(found))]
    ids = {p: at for at, p in enumerate(["</s>", "<unk>", *sorted(set(pieces)), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    (folder / "tokenizer_config.json").write_text('{"source_lang": "de", "target_lang": "en"}')
    usual = {"activation_function": "swish", "d_model": 64, "init_std": 0.08, "dropout": 0.0}
    for side in "encoder", "decoder":
        usual |= {f"{side}_layers": 2, f"{side}_attention_heads": 4, f"{side}_ffn_dim": 64}
    special = dict.fromkeys(["pad_token_id", "decoder_start_token_id"], ids["<pad>"])
    fixed = {"vocab_size": len(ids), "max_position_embeddings": 128, "scale_embedding": True}
    torch.manual_seed(0)
    model = MarianMTModel(MarianConfig(**usual | special | fixed | config))
    model.final_logits_bias.normal_(std=0.5)
    return model.eval(), MarianTokenizer.from_pretrained(folder)


def batch_of(tokenizer, some, prefix=""):
    sources, targets = [prefix + a for a, _ in some], [b for _, b in some]
    batch = tokenizer(sources, text_target=targets, return_tensors="pt", padding=True)
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    return batch


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published") / "marian"
    model, tokenizer = lay_out(folder, encoder_layers=1)
    steps, lines = 500, pairs(16_000, 1)
    optimizer = torch.optim.Adam(model.parameters(), 4e-3, (0.9, 0.98), fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 4e-3 * min((step + 1) / 40, 2 - 2 * step / steps, 1)
        model(**batch_of(tokenizer, lines[32 * step : 32 * step + 32])).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        model.model.shared.weight.data[tokenizer.pad_token_id] = 0
    model.save_pretrained(folder)
    return folder, model, tokenizer


@pytest.fixture(scope="module")
def translator(trained):
    return plait.load(trained[0], threads=1)


@pytest.fixture
def copied(trained, tmp_path):
    return Path(shutil.copytree(trained[0], tmp_path / "copy"))


def change(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@pytest.mark.parametrize(
    ("activation", "language", "file"),
    [("swish", "", "model.safetensors"), ("relu", ">>fra<<", "pytorch_model.bin")],
)
def test_log_probabilities_equal_those_of_transformers(tmp_path, activation, language, file):
    folder, tags = tmp_path / "m", [">>fra<<", ">>spa<<"] if language else []
    model, tokenizer = lay_out(folder, tags, activation_function=activation)
    for name, weight in model.named_parameters():
        if weight.ndim == 1:  # biases and gains start as if they were not there
            weight.data += 0.2 * torch.randn_like(weight)
        elif "positions" in name:
            continue
        weight.data = weight.data.half().float()
    model.final_logits_bias.copy_(model.final_logits_bias.half())
    model.save_pretrained(folder)
    if file.endswith(".bin"):  # in float16, with the sinusoids and every tied copy
        (folder / "model.safetensors").unlink()
        torch.save({name: x.half() for name, x in model.state_dict().items()}, folder / file)

    some = pairs(8, 2)
    batch = batch_of(tokenizer, some, language and f"{language} ")
    system, _ = published.load(f"{folder}:fr" if language else folder, CPU)
    subwords, network = system.subwords, Network.holding(system.recipe, system.weights)
    written = [subwords.pieces[token] for token in network.outputs]
    assert set(tokenizer.get_vocab()) - set(written) == {"<pad>", "<unk>", *tags}
    with torch.no_grad():
        logits = model(**batch).logits[..., tokenizer.convert_tokens_to_ids(written)]
    expected, real = logits.log_softmax(-1), batch["labels"] >= 0

    sources, targets = zip(*some, strict=True)
    columns = Column([subwords.encode(sources)]), Column([subwords.target.encode(targets)])
    ours = Examples({"source": columns[0]}, columns[1]).batch(np.arange(8), torch.device("cpu"))
    right = expected.gather(2, torch.searchsorted(network.outputs, ours.target)[..., None])
    assert network.loss(ours, 0.0).item() == pytest.approx(-right[real].sum().item(), rel=1e-5)

    previous = np.pad(ours.target.numpy(), ((0, 0), (1, 0)), constant_values=END)
    for start, tolerance in (Predictor(network).start, 1e-4), (system.start, 0.15):  # then int8
        step = start({"source": ours.views["source"].numpy()}, 100)
        for at in range(real.shape[1]):
            scores, tokens = step(at, np.arange(8), previous[:, at].copy(), len(written))
            by_token = np.take_along_axis(scores, tokens.argsort(1), 1)
            assert np.abs(by_token - expected[:, at].numpy())[real[:, at]].max() < tolerance


@pytest.mark.parametrize("beam", [1, 4])
def test_translations_equal_those_of_transformers(trained, translator, beam):
    _, model, tokenizer = trained
    sources, targets = map(list, zip(*pairs(40, 3), strict=True))
    inputs = tokenizer(sources, return_tensors="pt", padding=True)
    never = [[tokenizer.pad_token_id]]
    ids = model.generate(**inputs, num_beams=beam, max_length=30, bad_words_ids=never)
    expected = tokenizer.batch_decode(ids, skip_special_tokens=True)
    assert sum(map(str.__eq__, expected, targets, strict=True)) >= 36
    assert translator.system.translate(sources, beam) == expected
    assert [translator.system.translate([line], beam)[0] for line in sources] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("***", "***"),
        ("Hund sieht 4.400.117 Katze.", "Dog sees 4.400.117 cat."),
        ("Hund sieht 317 Katze.", "Dog sees 317 cat."),
        ("Hund mag {{box.title}} Haus.", "Dog likes {{box.title}} house."),
        ("Hund mag https://example.org/a?b=1 Haus.", "Dog likes https://example.org/a?b=1 house."),
        ("Hund mag Haus. 🎉 Katze sieht Vogel.", "Dog likes house. 🎉 Cat sees bird."),
        ("Hund 🎉 mag Haus.", "Dog 🎉 likes house."),
        ("Hund sieht Москва rot.", "Dog sees Москва red."),
        ("Hund mag m² Haus.", "Dog likes m² house."),
        ("<i>Hund sieht <b>Katze</b> rot.</i>", "<i>Dog sees <b>cat</b> red.</i>"),
        ("HUND SIEHT KATZE.", "DOG SEES CAT."),
    ],
)
def test_what_the_model_never_saw_comes_through(translator, line, expected):
    assert translator.translate([line]) == [expected]


def test_more_than_it_can_copy_still_survives(translator):
    kept = ["%2$d", "12", "{name}", "98765", "a@example.org", "3,5"]
    [text] = translator.translate([" Hund ".join(["Katze", *kept, "rot."])])
    assert [text.split().count(span) + text.split().count(f"{span}.") for span in kept] == [1] * 6


def test_a_line_past_the_last_position_is_cut_up(translator):
    assert translator.profile.longest == 128
    [text] = translator.translate(["Hund mag Haus. " * 100 + "Katze sieht " * 100])
    assert text.startswith("Dog likes house. " * 100)


def test_no_part_of_a_stand_in_is_left(translator):
    lines = ["Mag 1234 a@b.org Katze.", "Katze 7,5 Hund 🎉 groß.", "Haus Katze {b} rot a@b.org."]
    assert not [text for text in translator.translate(lines) if re.search(r"X(\d|\b)", text)]


@given(st.text(st.sampled_from("dog cat\u200c²，▁ñ🎉<>/s\xa0")).map(lambda text: text.strip(" ")))
def test_the_target_side_loses_nothing(translator, text):
    subwords = translator.system.subwords
    assert subwords.decode(subwords.target.encode([text])[0]) == text


def test_fine_tuning_teaches_new_letters_and_gives_a_folder_that_moves(copied, tmp_path, run):
    lexicon = LEXICON | {"Hund": "cña", "rot": "big", "groß": "red"}
    lines = list(dict.fromkeys(pairs(1_200, 4, lexicon, numbers=0.3)))
    corpus, unseen = tmp_path / "new.tsv", lines[:40]
    corpus.write_text("".join(f"{a}\t{b}\n" for a, b in lines[40:]), encoding="utf-8")
    options = {"source": "de", "target": "en", "init": copied, "quiet": True, "threads": 1}
    fast = {"optimizer.learning_rate": 3e-3, "training.batch_tokens": 400, "model.dropout": 0}
    fast |= {"training.precision": "float32"}
    tuned = plait.train(corpus, output=tmp_path / "a", steps=200, settings=fast, **options)
    sources, targets = map(list, zip(*unseen, strict=True))
    before, after = plait.load(copied).translate(sources), tuned.translate(sources)
    assert sum(map(str.__eq__, before, targets, strict=True)) <= 15
    assert sum(map(str.__eq__, after, targets, strict=True)) >= 35
    assert tuned.translate(["Katze mag %s Hund."]) == ["Cat likes %s cña."]

    plait.train(corpus, output=tmp_path / "usual", steps=2, **options)
    card = json.loads((tmp_path / "usual" / "card.json").read_text())
    optimizer = card["recipe"]["optimizer"]
    assert (card["fine_tuned"], optimizer["kind"], optimizer["learning_rate"]) == (
        True,
        "adam",
        5e-5,
    )
    assert card["origin"] == copied.name
    assert f"It began as {copied.name}," in (tmp_path / "usual" / "README.md").read_text()

    shutil.rmtree(copied)
    moved = (tmp_path / "a").rename(tmp_path / "moved")
    assert plait.load(moved).translate(sources) == after
    assert {file.suffix for file in moved.iterdir()} <= {".json", ".safetensors", ".md", ".html"}
    again = plait.train(corpus, output=tmp_path / "b", steps=2, **options | {"init": moved})
    assert again.translate(["Katze mag Hund."]) == ["Cat likes cña."]
    assert json.loads((tmp_path / "b" / "card.json").read_text())["origin"] == copied.name
    status, _, message = run("export", moved, "-o", tmp_path / "ct2")
    assert status and "began as a Marian one" in message


def test_a_checkpoint_keeps_the_vocabulary(translator, tmp_path):
    system = translator.system
    Checkpoint(system.recipe, system.subwords).save(tmp_path)
    found = Checkpoint.find(tmp_path).subwords
    assert found.encode(["Hund ñ."]) == system.subwords.encode(["Hund ñ."])


def test_the_command_and_the_server_take_it(trained, translator, tmp_path, run):
    (text := tmp_path / "in.txt").write_text("Hund mag Haus.\n")
    assert run("translate", trained[0], text)[:2] == (0, "Dog likes house.\n")
    served = Model.ready(trained[0], translator)
    assert served.languages == ("de", "en")
    assert served.translate(["Hund mag Haus."]) == ["Dog likes house."]


def test_a_hub_name_fetches_only_what_it_needs(copied, monkeypatch, tmp_path):
    name, fetched = "Someone/opus-mt-tc-big-br-fr", set()

    def download(model, file):
        fetched.add(file)
        if model == "Someone/slow":
            raise Exception("timed out")
        if model != name or not (copied / file).exists():
            raise EntryNotFoundError(file)
        return str(copied / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PlaitError, match="not a model folder"):
        plait.load("copy/slip")
    assert not fetched
    with pytest.raises(PlaitError, match="the hub lacks it"):
        plait.load("Someone/other")
    with pytest.raises(PlaitError, match=r"download of config.json failed \(timed out"):
        plait.load("Someone/slow")
    for given_code, code in ("tc-big-cy", "cy"), ("pt-BR", "pt-BR"), ("cy+ga_IE+kw", "br"):
        change(copied / "tokenizer_config.json", source_lang=given_code)
        assert plait.load(name).profile.source == code
    (copied / "tokenizer_config.json").unlink()
    profile = plait.load(name).profile
    assert (profile.source, profile.target) == ("br", "fr")
    assert "pytorch_model.bin" not in fetched


def test_a_multilingual_model_is_told_its_language(tmp_path):
    folder = tmp_path / "m"
    model, _ = lay_out(folder, [">>fra<<", ">>cmn_Hans<<", ">>cmn_Hant<<", ">>bre<<"])
    model.save_pretrained(folder)
    for place, wanted, tag in (
        (folder, "fr-CA", "fra"),
        (folder, "zh-Hant", "cmn_Hant"),
        (f"{folder}:cmn_Hant", "br", "cmn_Hant"),
        (f"{folder}:fr-BR", None, "fra"),
        (f"{folder}:pt-BR-zh-Hans", None, "cmn_Hans"),
    ):
        subwords = published.load(place, CPU, wanted)[0].subwords
        assert subwords.pieces[subwords.encode(["Hund"])[0][0]] == f">>{tag}<<"
    profile = plait.load(f"{folder}:nl-fr").profile
    assert (profile.source, profile.target) == ("nl", "fr")
    for place, listed in (folder, "cmn_Hant, fra."), (f"{folder}:zh", "cmn_Hans, cmn_Hant."):
        with pytest.raises(PlaitError, match=listed):
            plait.load(place)


class Trap:
    def __reduce__(self):
        return print, ("ran",)


def pickled(folder, content):
    (folder / "model.safetensors").unlink()
    torch.save(content, folder / "pytorch_model.bin")


def without(folder, name):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    del weights[name]
    safetensors.torch.save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: change(f / "config.json", model_type="bert"), "type is bert"),
        (lambda f: change(f / "config.json", activation_function="gelu"), "activation gelu"),
        (lambda f: change(f / "config.json", tie_word_embeddings=False), "separate embeddings"),
        (lambda f: change(f / "config.json", decoder_layers=1), "no place for the weights"),
        (lambda f: change(f / "config.json", d_model=128), "size mismatch"),
        (lambda f: change(f / "tokenizer_config.json", separate_vocabs=True), "for each language"),
        (lambda f: change(f / "vocab.json", extra=9_999), "belongs to another model"),
        (lambda f: (f / "config.json").write_text("{"), "config.json"),
        (lambda f: (f / "target.spm").unlink(), "lacks target.spm"),
        (lambda f: (f / "source.spm").write_text("version 1"), "Cannot open"),
        (lambda f: (f / "source.spm").write_text(""), "Cannot open"),
        (lambda f: (f / "model.safetensors").write_text("version 1"), "Cannot open"),
        (lambda f: (f / "model.safetensors").write_text("version https://git-lfs"), "lfs pull"),
        (lambda f: (f / "model.safetensors").unlink(), "neither"),
        (lambda f: without(f, "model.encoder.layers.0.fc1.bias"), "lacks the weights"),
        (lambda f: pickled(f, {"x": Trap()}), "more than weights"),
        (lambda f: pickled(f, [1]), "more than weights"),
    ],
)
def test_a_damaged_or_foreign_folder_is_refused(copied, damage, message, capsys):
    damage(copied)
    with pytest.raises(PlaitError, match=message) as error:
        plait.load(copied)
    assert str(error.value).count("\n") == 1
    assert "ran" not in capsys.readouterr().out


def test_what_it_cannot_do_is_refused(trained, toy, tmp_path):
    folder, options = trained[0], {"source": "de", "target": "en", "output": tmp_path / "m"}
    for knowledge in "smt", "encoder:some/bert":
        with pytest.raises(PlaitError, match="reads only the source"):
            plait.train(toy.corpus, init=folder, knowledge=knowledge, **options)
    with pytest.raises(PlaitError, match="comes with --init"):
        plait.train(toy.corpus, settings={"vocabulary.kind": "marian"}, **options)
    with pytest.raises(PlaitError, match="from de into en, and --to is de"):
        plait.train(toy.corpus, init=folder, **options | {"source": "en", "target": "de"})
    with pytest.raises(PlaitError, match="only into en"):
        plait.load(f"{folder}:fr")
    with pytest.raises(PlaitError, match="ct2-transformers-converter"):
        plait.export(folder, tmp_path / "ct2")
