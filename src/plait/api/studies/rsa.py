"""Where in their encoders two models differ."""

from pathlib import Path

import numpy as np

from plait.analysis.relations import SMALLEST_GROUP
from plait.analysis.rsa import cosines, similarity
from plait.api.arguments import STUDY_METRIC, WORST, Outputs, Place, Text
from plait.api.studies.inputs import Probe, read_probe
from plait.api.studies.treebanks import Treebank, check_share
from plait.errors import PlaitError
from plait.metrics.metric import Array
from plait.recipes import folder
from plait.report.similarities import Similarities, Stimulus
from plait.system import Machine

_MOST_SENTENCES = 3_000  # each layer has a cosine for every pair of them


def analyze_rsa(
    treebank: Place,
    *models: Outputs,
    reference: Text | None = None,
    translation: Text | None = None,
    probe: Probe | None = None,
    metric: str = STUDY_METRIC,
    worst: float = WORST,
    language: str | None = None,
    html: Place | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
    threads: int | None = None,
) -> Similarities:
    """Compare each layer of the models' source encoders with the first model's.

    The models are folders, and the other arguments those of `plait.analyze_relations`. With
    `worst=100` nothing is translated or scored, so no reference is needed.

    Args:
        translation: the first model's, to save it from translating the treebank again.
    """
    check_share(worst)
    machine = Machine.find(threads, device)
    bank = Treebank.read(treebank, reference, metric, language, html, encoding, machine)
    f1, named = read_probe(probe), bank.models(models)
    _check(named, round(len(bank.sentences) * worst / 100), bank)
    baseline, *others = named

    rows, scored = np.arange(len(bank.sentences)), None
    if worst < 100:
        given = named[baseline] if translation is None else bank.lines(translation, baseline)
        bank.check_scoring([given], ", or --worst 100")
        scored = bank.score({baseline: given})
        rows = scored.worst(baseline, worst)
    sentences = [bank.source.lines[row] for row in rows]
    groups = {r: some for r, some in bank.groups(rows).items() if len(some) >= SMALLEST_GROUP}
    whole = Stimulus(len(rows), {})
    relations = {r: Stimulus(len(some), {}, f1.get(r)) for r, some in groups.items()}
    notes = scored.notes if scored else []
    first = _space(named[baseline], sentences, machine)
    for name in others:  # one at a time, since a space can take a gigabyte
        space = _space(named[name], sentences, machine)
        if len(space) != len(first):
            raise PlaitError(
                f"The encoder of {named[name]} has {len(space)} layers, and that of "
                f"{named[baseline]} has {len(first)}. Compare encoders of the same depth."
            )
        if np.array_equal(space, first):
            notes.append(f"{name} and {baseline} have the same encoder, as two frozen ones do.")
        whole.models[name] = similarity(first, space, np.arange(len(rows)))
        for relation, places in groups.items():
            relations[relation].models[name] = similarity(first, space, places)
        del space
    found = Similarities(notes, scored.metric if scored else None, baseline, whole, relations)
    if html:
        found.write(Path(html))
    return found


def _check(models: dict[str, Path], count: int, bank: Treebank) -> None:
    if len(models) < 2:
        raise PlaitError("Give the baseline, and after it at least one model to compare with it.")
    for model in models.values():
        folder.network(model)
    if not SMALLEST_GROUP <= count <= _MOST_SENTENCES:
        raise PlaitError(
            f"That is {count:,} sentences of {bank.source}, and it takes from {SMALLEST_GROUP} to "
            f"{_MOST_SENTENCES:,}. Change --worst, or the treebank."
        )


def _space(model: Path, sentences: list[str], machine: Machine) -> Array:
    """In each layer of its encoder, the cosine of every two sentences."""
    from plait.neural.inspection import layer_states

    system = folder.load_network(model, machine)
    means = [states.means.cpu().numpy() for states in layer_states(system, sentences)]
    return cosines(np.stack(means, axis=1))
