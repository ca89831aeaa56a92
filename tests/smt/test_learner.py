import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.metrics.bleu import Bleu
from plait.metrics.texts import Texts
from plait.smt import tuning
from plait.smt.recipe import Weights
from plait.system import Budget, Languages, Machine
from plait.text.corpus import Corpus

TERSE = Weights(words=-0.5)


def wordy(corpus, every=1):
    target = [
        line if row % every else line.replace("!", " indeed!")
        for row, line in enumerate(corpus.target)
    ]
    return Corpus.of(corpus.source, target)


def test_tuning_repairs_bad_weights_the_same_way_on_any_machine(animals):
    watcher = animals.Listener()
    corpora = wordy(animals.train, every=2), wordy(animals.unseen.take([*range(40)] * 15))
    one = animals.learn(*corpora, weights=TERSE, job={"watcher": watcher})
    two = animals.learn(*corpora, weights=TERSE, job={"machine": Machine(2)})
    first, last = one.curve
    assert first.scores["bleu"] < last.scores["bleu"]
    assert (one.kept, one.finished, watcher.points) == (last, True, one.curve)
    assert 1 <= last.step == len(watcher.shares) <= 3
    assert (one.system.recipe, one.system.files()) == (two.system.recipe, two.system.files())


def test_weights_that_score_worse_are_not_kept(animals):
    scores = iter([{"bleu": 2.0}, {"bleu": 1.0}])
    outcome = animals.learn(
        dev=animals.unseen, weights=TERSE, job={"validate": lambda _: next(scores)}
    )
    assert (outcome.system.recipe.weights, outcome.kept.step) == (TERSE, 0)


def test_without_dev_or_rounds_the_given_weights_stay(animals):
    for options in {}, {"dev": animals.unseen, "rounds": 0}, {"dev": Corpus.of([""], ["a"])}:
        outcome = animals.learn(weights=TERSE, **options)
        assert (outcome.system.recipe.weights, outcome.curve) == (TERSE, [outcome.kept])


def test_with_no_time_left_it_tunes_once_and_validates_once(animals):
    outcome = animals.learn(dev=animals.unseen, weights=TERSE, job={"budget": Budget(minutes=1e-6)})
    assert [point.step for point in outcome.curve] == [1]
    assert outcome.system.recipe.weights != TERSE


def test_a_fold_borrows_its_weights_and_is_not_validated(animals):
    whole = animals.learn(weights=TERSE).system
    half = animals.train.take(range(200))
    fold = animals.learn(half, animals.unseen, like=whole, job={"validate": None})
    assert (fold.system.recipe, fold.kept.scores) == (whole.recipe, {})
    assert fold.system.files() == animals.learn(half).system.files()


def test_one_odd_dev_pair_hardly_moves_the_weights(animals):
    dev = Corpus.of(["Le chat rouge voit Tom !"], ["Tom cat"])
    system = animals.learn(dev=dev).system
    assert system.translate(animals.unseen.source) == animals.unseen.target


def test_stopping_keeps_the_model(animals):
    class Impatient(animals.Listener):
        def advance(self, *_):
            raise KeyboardInterrupt

    outcome = animals.learn(dev=animals.unseen, job={"watcher": Impatient()})
    assert not outcome.finished
    assert outcome.system.translate(["Le chat voit Tom !"]) == ["The cat sees Tom!"]


def test_it_can_correct_another_view(animals):
    rough = [line.replace("sees", "looks") for line in animals.train.target]
    corpus = Corpus({"source": [""] * len(rough), "rough": rough}, animals.train.target)
    system = animals.learn(corpus, view="rough").system
    [[best]] = system.propose_from({"rough": ["The dog looks the unicorn!"]})
    assert (system.reads, best.text) == (("rough",), "The dog sees the unicorn!")


@pytest.mark.parametrize("word", ["cat", "puss"])
def test_more_target_text_settles_a_choice(animals, word):
    source, target = animals.train.source, animals.train.target
    corpus = Corpus.of(source * 2, target + [line.replace("cat", "puss") for line in target])
    mono = [f"{start} Tom sees the {word}!" for start in ("", "So", "And", "But", "Now")]
    assert animals.learn(corpus, mono=mono).system.translate(["Tom voit le chat !"]) == [
        f"Tom sees the {word}!"
    ]


@pytest.mark.parametrize("rules", ["phrases", "hierarchical"])
def test_chinese_on_either_side(animals, rules):
    words = {"le": "", "chien": "狗", "chat": "猫", "ours": "熊", "loup": "狼", "lapin": "兔子"}
    words |= {"rouge": "红", "bleu": "蓝", "lent": "慢", "timide": "害羞", "!": "！"}
    words |= {"voit": "看见", "aime": "喜欢", "suit": "跟着"}
    french = animals.train.source
    chinese = ["".join(words.get(word.lower(), word) for word in line.split()) for line in french]
    sides = {"fr": (french, "Le lapin aime Tom !"), "zh": (chinese, "兔子喜欢Tom！")}
    for a, b in ("fr", "zh"), ("zh", "fr"):
        corpus = Corpus.of(sides[a][0], sides[b][0])
        system = animals.learn(corpus, rules=rules, job={"languages": Languages(a, b)}).system
        assert system.translate([sides[a][1]]) == [sides[b][1]]


@pytest.mark.parametrize("rules", ["phrases", "hierarchical"])
@pytest.mark.parametrize("pair", [("a", "b"), ("", ""), ("1", "2"), ("a " * 300, "b")])
def test_a_corpus_with_next_to_nothing_in_it(animals, rules, pair):
    system = animals.learn(Corpus.of([pair[0]], [pair[1]]), rules=rules).system
    assert system.translate(["x 5"]) == ["x 5"]


@given(*[st.lists(st.integers(0, 2), max_size=9)] * 2)
def test_statistics_are_those_of_bleu(output, reference):
    texts = Texts([[" ".join(map(str, reference))]], [[" ".join(map(str, output))]], "en")
    arrays = output, [[0, 0], [len(output), 0]], [], reference
    found = tuning._statistics(*(np.array(array, np.int64) for array in arrays))
    assert found.tolist() == Bleu(tokenize="none").statistics(texts)[0].tolist()
