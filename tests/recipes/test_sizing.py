import pytest

from plait.errors import PlaitError
from plait.neural.hardware import Hardware
from plait.recipes import sizing, tables
from plait.system import Budget


def sized(tokens=400_000, steps=2_000, sets=()):
    given = tables.nest(tables.parse(sets))
    facts = sizing.Facts(tokens, characters=100)
    return sizing.complete(given, facts, Budget(steps=steps), Hardware.find("cpu", 2))


def test_more_text_gets_more_pieces():
    assert sized(2_000).vocabulary.size < sized().vocabulary.size < sized(10**8).vocabulary.size


def test_a_larger_budget_gets_a_larger_model_and_more_dropout():
    short, long = sized(steps=200).model, sized(steps=20_000).model
    assert short.width < long.width
    assert short.dropout < long.dropout


def test_a_tiny_corpus_gets_a_small_model_whatever_the_budget():
    assert sized(2_000, 100_000).model.width < sized(10**7, 100_000).model.width


@pytest.mark.parametrize(
    ("flags", "recipe", "precision"),
    [
        ("", "transformer", "float32"),
        ("avx2", "transformer", "int8"),
        ("avx2", "gru", "int8"),
        ("avx2", "sgb-de", "float32"),
        ("avx2 avx512_bf16", "transformer", "int8"),
        ("avx2 avx512_bf16", "gru", "bfloat16"),
        ("avx2 avx512_bf16", "sgb-de", "bfloat16"),
        ("avx2 amx_bf16", "transformer", "bfloat16"),
    ],
)
def test_the_precision_suits_the_processor_and_the_network(flags, recipe, precision, monkeypatch):
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: dict.fromkeys(flags.split(), True))
    setting = sizing.Facts(1000, 100), Budget(steps=1), Hardware.find("cpu")
    new = sizing.complete(tables.read(recipe), *setting)
    assert new.training.precision == precision
    assert sizing.complete({}, *setting, init=new).training.precision == precision


def test_only_a_new_transformer_decoder_is_guided():
    new, setting = sized(), (sizing.Facts(1000, 100), Budget(steps=1), Hardware.find("cpu"))
    assert new.layer_guidance * new.decoder.layers == pytest.approx(0.3)
    assert not sizing.complete({}, *setting, init=new).layer_guidance
    assert not sizing.complete(tables.read("gru"), *setting).layer_guidance
    named = {"encoders": {"source": {"name": "any"}}}
    assert not sizing.complete(tables.merge(tables.read("bert"), named), *setting).layer_guidance
    with pytest.raises(PlaitError, match="only a Transformer decoder takes"):
        sizing.check(tables.merge(tables.read("gru"), {"training": {"guidance": 0.3}}), None)


def test_set_overrides_one_key_and_leaves_its_neighbours():
    recipe = sized(sets=["encoders.source.layers=7", "optimizer.kind=adam", "model.dropout = 0"])
    assert recipe.encoders["source"].layers == 7
    assert (recipe.optimizer.kind, recipe.model.dropout) == ("adam", 0)
    assert recipe.model.width == sized().model.width


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model.widht=128", "no setting model.widht. Beside it are width, heads"),
        ("modle.width=128", "no setting modle. Beside it are .*model"),
        ("encoders.source.depth=2", "no setting .*depth"),
        ("model.width=wide", "at model.width: Expected `int`"),
        ("model.width=100", "multiples of 16"),
        ("model.dropout=1.5", "at model.dropout"),
        ("model=3", "at model: Expected `object`"),
        ("optimizer.kind=sgd", "at optimizer.kind"),
        ("optimizer.learning_rate=inf", "at optimizer.learning_rate"),
        ("decoder.reads=[{over=['other']}]", "reads 'other', which is no earlier encoder"),
        ("encoders.source.view=tree", "the view 'tree'"),
        ("training.guidance=-1", "at training.guidance"),
        ("model.width", "write KEY=VALUE"),
    ],
)
def test_a_mistake_in_a_setting_is_named(setting, message):
    with pytest.raises(PlaitError, match=message):
        sizing.check(tables.nest(tables.parse([setting])), None)


def test_a_recipe_file_may_name_its_own_encoders(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[encoders]\ntext = { kind = "transformer", view = "source" }\n'
        '[decoder]\nreads = [{ over = ["text"] }]\n',
        encoding="utf-8-sig",
    )
    recipe = sizing.complete(
        tables.read(path), sizing.Facts(1, 1), Budget(steps=1), Hardware.find()
    )
    assert list(recipe.encoders) == ["text"]


def test_a_bad_recipe_names_the_line_or_the_choices(tmp_path):
    (tmp_path / "bad.toml").write_text("[model]\nwidth = = 3\n")
    with pytest.raises(PlaitError, match=r"bad.toml: .*line 2"):
        tables.read(tmp_path / "bad.toml")
    with pytest.raises(PlaitError, match="transformer"):
        tables.read("transfromer")


def test_epochs_are_counted_in_the_batches_that_the_recipe_asks_for():
    def dropout(tokens):
        given, facts = {"training": {"batch_tokens": tokens}}, sizing.Facts(100_000, 80)
        return sizing.complete(given, facts, Budget(steps=100), Hardware.find("cpu")).model.dropout

    assert (dropout(1_000), dropout(20_000)) == (0, 0.2)
