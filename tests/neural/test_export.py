import ctranslate2
import pytest
import sentencepiece

import plait


@pytest.mark.parametrize("positions", ["rotary", "sinusoidal"])
def test_ctranslate2_gives_the_same_translations(model, toy, tmp_path, positions):
    if positions != "rotary":
        model = tmp_path / "model"
        toy.train(model, steps=300, settings={"model.positions": positions})
    plait.export(model, tmp_path / "ct2")
    pieces = sentencepiece.SentencePieceProcessor(str(tmp_path / "ct2" / "sentencepiece.model"))
    lines = [source for source, _ in toy.unseen if not any(map(str.isdigit, source))]
    results = ctranslate2.Translator(str(tmp_path / "ct2")).translate_batch(
        pieces.encode(lines, out_type=str), beam_size=1
    )
    theirs = [pieces.decode(result.hypotheses[0]) for result in results]
    assert theirs == plait.load(model, device="cpu").translate(lines, beam=1)


def test_a_model_that_it_cannot_express_gets_the_reason(toy, tmp_path):
    reads = [{"over": ["source"]}, {"over": ["source"]}]
    toy.train(tmp_path / "twice", settings={"decoder.reads": reads})
    with pytest.raises(plait.PlaitError, match="one encoder, read once"):
        plait.export(tmp_path / "twice", tmp_path / "ct2")
    assert not (tmp_path / "ct2").exists()


def test_a_folder_in_use_is_refused(model):
    with pytest.raises(plait.PlaitError, match="is in use"):
        plait.export(model, model)
