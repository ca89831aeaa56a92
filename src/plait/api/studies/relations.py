"""Which dependency relations a system gains on."""

from pathlib import Path

import numpy as np

from plait.analysis.relations import Rows, correlate
from plait.api.arguments import STUDY_METRIC, WORST, Outputs, Place, Text
from plait.api.studies.inputs import Probe, read_probe
from plait.api.studies.treebanks import Scored, Treebank, check_share
from plait.errors import PlaitError
from plait.metrics.significance import paired_t_test
from plait.report.gains import Gain, Group, RelationGains, points
from plait.report.study import percent_of
from plait.system import Machine

_NO_CONTROL = (
    "Any other system gains on the sentences where the baseline had the worst luck. To see by how "
    "much, train the baseline with another seed and give it with --control."
)
_SAME_CONTROL = (
    "The control scores as the baseline does on every sentence, so it shows nothing of luck, and a "
    "gain over it is no evidence. Train it with another --seed."
)


def analyze_relations(
    treebank: Place,
    *systems: Outputs,
    reference: Text | None = None,
    control: Outputs | None = None,
    probe: Probe | None = None,
    metric: str = STUDY_METRIC,
    worst: float = WORST,
    language: str | None = None,
    html: Place | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
    threads: int | None = None,
) -> RelationGains:
    """Compare systems with the first on its worst sentences, grouped by the relations they hold.

    A system is a model folder, or its translation of the treebank as a file or a list of
    sentences. A dict gives them names.

    Args:
        treebank: the source sentences, as a CoNLL-U file.
        reference: a line for each sentence, or a treebank, which is matched by sentence id.
        control: the baseline trained with another seed, which shows what luck alone gains.
        probe: what `plait.analyze_probe` returned, its JSON file, or a dict of F1 by relation.
        metric: one name with any options, as for `plait.score`.
        worst: the percentage of the sentences to study.
        language: of the reference. Without it, the reference's own text decides.
    """
    check_share(worst)
    machine = Machine.find(threads, device)
    bank = Treebank.read(treebank, reference, metric, language, html, encoding, machine)
    f1, controls = read_probe(probe), [] if control is None else [control]
    named = bank.systems([*systems, *controls])
    if len(named) - len(controls) < 2:
        raise PlaitError("Give the baseline, and after it at least one system to compare with it.")
    bank.check_scoring(named.values())

    scored = bank.score(named)
    baseline, *others = named
    second_seed = others[-1] if controls else None
    rows = scored.worst(baseline, worst)
    relations = {
        relation: _group(scored, rows[places], second_seed, f1.get(relation))
        for relation, places in bank.groups(rows).items()
    }
    correlations = {name: correlate([*points(relations, name).values()]) for name in others if f1}
    notes = scored.notes + ([] if controls else [_NO_CONTROL])
    if second_seed and np.array_equal(scored.scores[second_seed], scored.scores[baseline]):
        notes.append(_SAME_CONTROL)
    if correlations and not any(correlations.values()):
        notes.append("There is no correlation with the probe: too few relations differ in both.")
    gains = RelationGains(
        notes=notes,
        metric=scored.metric,
        baseline=baseline,
        control=second_seed,
        whole=_group(scored, np.arange(len(bank.sentences)), second_seed),
        worst=_group(scored, rows, second_seed),
        relations=relations,
        correlations=correlations,
        sentences={name: scores.tolist() for name, scores in scored.scores.items()},
    )
    if html:
        gains.write(Path(html))
    return gains


def _group(scored: Scored, rows: Rows, control: str | None, f1: float | None = None) -> Group:
    baseline, *others = scored.scores
    merits = {name: scored.merits(name)[rows] for name in scored.scores}
    means = {name: float(scores[rows].mean()) for name, scores in scored.scores.items()}
    gains = {}
    for name in others:
        test = paired_t_test(merits[baseline], merits[name])
        fair = paired_t_test(merits[control], merits[name]) if control and name != control else None
        gains[name] = Gain(means[name], percent_of(test.mean, means[baseline]), test, fair)
    return Group(len(rows), means[baseline], gains, f1)
