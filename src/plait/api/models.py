"""Opening and exporting a model folder."""

from collections.abc import Sequence
from pathlib import Path

from plait.api.arguments import Place, several
from plait.api.outputs import Accompanied, files_for
from plait.documents.profile import Profile
from plait.documents.translator import Translator
from plait.errors import PlaitError
from plait.recipes import folder, published
from plait.system import Machine, System
from plait.text.corpus import SOURCE

_ALONE = "apertium:", "dictionary:"
_MEMORY = "memory"


def load(
    model: Place,
    *,
    knowledge: str | Sequence[str] = (),
    glossary: Place | None = None,
    consensus: int = 1,
    device: str = "cpu",
    threads: int | None = None,
) -> Translator:
    """Open a model folder. Its `translate` takes a list of lines and gives one for each.

    `model` may also be a Marian model's folder or hub name, `apertium:PAIR` or `dictionary:FILE`.
    `knowledge` is the `--with` list, which replaces the model's views. `glossary` is a word list
    whose terms must be used. `consensus` picks among so many of the best translations. It runs on
    every CPU core, unless `threads` says fewer or `device` is `cuda`, `cuda:N` or `mps`.
    """
    memories = [one for one in several(knowledge) if one.partition(":")[0] == _MEMORY]
    views = [one for one in several(knowledge) if one not in memories]
    system, profile = _open(model, views, Machine.find(threads, device))
    if consensus > 1:
        from plait.combination.consensus import Consensus

        system = Consensus(system, consensus)
    memory = folder.memory(Path(model))
    for one in memories:
        memory |= _read_memory(one.partition(":")[2], profile)
    translator = Translator(system, profile, memory=memory)
    if glossary:
        from plait.api.documents import read_glossary  # imports every file format

        translator = translator.with_glossary(read_glossary(translator, Path(glossary)))
    files = files_for(Path(model), views) if views else {}
    return Accompanied(translator, files) if files else translator


def _open(model: Place, knowledge: list[str], machine: Machine) -> tuple[System, Profile]:
    path = Path(model)
    is_alone = str(model).startswith(_ALONE) and not path.exists()
    is_published = not is_alone and published.is_named(model)
    if knowledge and (is_alone or is_published):
        raise PlaitError(f"{model} reads no views, so --with has nothing to replace.")
    if is_published:
        return published.load(model, machine)
    if not (knowledge or is_alone):
        return folder.load(path, machine), folder.profile(path)
    from plait.recipes import replacing  # imports every kind of view, which takes a while

    if is_alone:
        system, languages = replacing.alone(str(model), machine)
        return system, Profile.blank(*languages)
    return replacing.load(path, knowledge, machine), folder.profile(path)


def _read_memory(corpus: str, profile: Profile) -> dict[str, str]:
    from plait.api.training.corpora import read_corpus

    if not corpus:
        raise PlaitError("When translating, name the memory's file: --with memory:FILE.")
    pairs = read_corpus(Path(corpus).expanduser(), profile.source, profile.target)
    return dict(zip(pairs.source, pairs.target, strict=True))


def export(model: Place, output: Place) -> None:
    """Write a model's network as a new CTranslate2 folder, with its `sentencepiece.model`."""
    from plait.neural.export import to_ctranslate2

    if Path(model).exists() and published.is_named(model):
        raise PlaitError(f"{model} is no Plait model. Convert it with ct2-transformers-converter.")
    network = folder.load_network(Path(model), Machine.find())
    if views := [view for view in network.reads if view != SOURCE]:
        raise PlaitError(
            f"CTranslate2 cannot compute the views that this model reads: {', '.join(views)}."
        )
    to_ctranslate2(network, Path(output))
