"""Views that are not trained on the corpus: Apertium, a dictionary, a parser, other systems."""

from collections.abc import Callable
from pathlib import Path

from plait.combination.pipeline import Supplied, SuppliedSettings
from plait.errors import PlaitError
from plait.knowledge.apertium.system import Apertium, ApertiumSettings
from plait.knowledge.dictionary.gloss import Gloss
from plait.knowledge.dictionary.source import DictionarySettings, entries
from plait.knowledge.parsing import source as parsing
from plait.recipes import folder
from plait.recipes.views import LearnedSettings, ModelSettings, OutputsSettings, View
from plait.system import Languages, Machine, System
from plait.text.corpus import Corpus
from plait.text.labels import canonical


def build(
    name: str,
    view: View,
    corpus: Corpus,
    languages: Languages | None,
    machine: Machine,
    say: Callable[[str], None] = lambda message: None,
) -> System:
    """The view's system. When translating there is no corpus, and there may be no languages."""
    match view:
        case ApertiumSettings():
            if view.mode == "inferred" and len(corpus):
                say(f"Inferring the rules of {name}, which can take a minute or two.")
            return Apertium.build(view, corpus, languages, machine)
        case DictionarySettings():
            found = entries(view, languages, machine)
            if view.inflect and languages and len(corpus):
                return Gloss.learn(found, corpus, languages)
            return Gloss.of(found, languages)
        case ModelSettings():
            return load_model(view, languages, machine)
        case OutputsSettings():
            return Supplied(SuppliedSettings(name))
        case parsing.ParserSettings(use="aligned"):
            return Supplied(SuppliedSettings(name, trees=True))
        case parsing.ParserSettings():
            return parsing.build(view, languages, machine, say)
    assert isinstance(view, LearnedSettings)
    raise PlaitError(f"Train a {view.recipe} model first, and then give it as model:FOLDER.")


def load_model(view: ModelSettings, languages: Languages | None, machine: Machine) -> System:
    model = Path(view.folder)
    if any(saved.kind == "supplied" for saved in folder.manifests(model)):
        raise PlaitError(
            f"{model} needs another system's output, so cannot be a view. "
            "Translate with it, and give the result as outputs:FILE."
        )
    profile = folder.profile(model)
    theirs = profile.source, profile.target
    if languages and list(map(canonical, theirs)) != list(map(canonical, languages)):
        raise PlaitError(
            f"{model} translates from {' to '.join(theirs)}, not from {' to '.join(languages)}."
        )
    return folder.load(model, machine)
