"""`plait.combine` and `plait.ensemble`: several systems as one, with no training."""

from collections.abc import Sequence
from pathlib import Path

from plait.api.arguments import Place, Text, several
from plait.api.inputs import Column, read_text
from plait.combination import consensus
from plait.errors import PlaitError
from plait.formats.atomic import new_folder


class Combined(list[str]):
    """The chosen lines."""

    shares: dict[str, float]  # of the lines, that each output gave
    weights: dict[str, float] | None  # learned from dev


def combine(
    outputs: Sequence[Text],
    *,
    dev_outputs: Sequence[Text] = (),
    dev_reference: Text | None = None,
    encoding: str = "utf-8",
) -> Combined:
    """For each sentence, the one of the systems' translations that the others agree with most.

    Each output is a file name or a list of sentences. With the same systems' `dev_outputs`, in
    the same order, and a `dev_reference`, their votes are weighted by what they are worth.
    """
    if len(several(outputs)) < 2:
        raise PlaitError("Give the output of two systems or more. Three can outvote one.")
    if (dev_outputs or dev_reference) and not (dev_reference and len(dev_outputs) == len(outputs)):
        raise PlaitError(
            f"To learn weights, give --dev-ref and {len(outputs)} --dev files: "
            "each system's translation of the dev set, in the same order."
        )
    columns, weights = _read(outputs, "output", encoding), None
    if dev_reference:
        reference, *dev = _read([dev_reference, *dev_outputs], "dev", encoding)
        weights = consensus.learn_weights([column.lines for column in dev], reference.lines)
    chosen = consensus.choose([column.lines for column in columns], weights)
    lines = (columns[at].lines[row] for row, at in enumerate(chosen))
    result = Combined(" ".join(line.splitlines()) for line in lines)  # some hold a lone CR
    names: list[str] = []
    for number, name in enumerate(map(str, columns), 1):
        names.append(f"{name} ({number})" if name in names else name)
    result.shares = {name: chosen.count(at) / len(chosen) for at, name in enumerate(names)}
    result.weights = None if weights is None else dict(zip(names, weights.tolist(), strict=True))
    return result


def _read(texts: Sequence[Text], name: str, encoding: str) -> list[Column]:
    first = read_text(texts[0], f"{name} 1", encoding)
    rest = enumerate(texts[1:], 2)
    return [first, *(read_text(text, f"{name} {n}", encoding, like=first) for n, text in rest)]


def ensemble(models: Sequence[Place], output: Place) -> None:
    """Write a new model folder in which neural models with one vocabulary decode together."""
    from plait.cache import digest
    from plait.combination.pipeline import chain
    from plait.neural.ensemble import Ensemble
    from plait.neural.system import NeuralSystem
    from plait.recipes import folder, seen
    from plait.system import Machine
    from plait.text.labels import canonical

    if len(several(models)) < 2:
        raise PlaitError("Give two model folders or more.")
    members, directions, vocabularies_and_views = [], set(), set()
    for model in map(Path, models):
        last, views = folder.parts(folder.load(model, Machine.find()))
        if not isinstance(last, NeuralSystem):
            raise PlaitError(
                f"{model} is not one neural model. "
                "Combine its output files instead, or train with --recipe transformer."
            )
        members.append(last)
        profile = folder.profile(model)
        directions.add((canonical(profile.source), canonical(profile.target)))
        if len(directions) > 1:
            raise PlaitError(f"{model} and {models[0]} differ in their languages or direction.")
        view_files = {name: folder.files(view) for name, view in views.items()}
        vocabularies_and_views.add(digest(last.subwords.model, view_files))
        if len(vocabularies_and_views) > 1:
            raise PlaitError(
                f"{model} differs from {models[0]} in its vocabulary or its views. Train both with "
                "the same corpus, --dev, --with and vocabulary.size, or combine their output files."
            )
    files = folder.whole(chain(views, Ensemble(members)), folder.profile(Path(models[0])))
    sketches = sorted({sketch for model in models for sketch in seen.by_model(Path(model))})
    with new_folder(Path(output)) as home:
        folder.write(files | seen.files({seen.ANCESTORS: sketches}), home)
