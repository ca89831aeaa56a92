"""How much a model leans on the order of the words, and on its trees."""

from pathlib import Path

from plait.analysis.shuffling import shuffled
from plait.api.arguments import SEED, STUDY_METRIC, Outputs, Place, Text
from plait.api.studies.treebanks import Treebank
from plait.errors import PlaitError
from plait.metrics.metric import Array
from plait.metrics.significance import paired_t_test
from plait.recipes import folder
from plait.report.perturbations import ORIGINAL, SHUFFLED, WRONG_PARSER, Perturbations, Trial
from plait.report.study import percent_of
from plait.system import Machine

_PARSERS = "udpipe", "stanza"


def analyze_perturb(
    treebank: Place,
    *models: Outputs,
    reference: Text | None = None,
    parser: Place | None = None,
    metric: str = STUDY_METRIC,
    seed: int = SEED,
    language: str | None = None,
    html: Place | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
    threads: int | None = None,
) -> Perturbations:
    """Have each model translate a treebank as it is, with its words shuffled, and with wrong trees.

    The models are folders, and the other arguments those of `plait.analyze_relations`.

    Args:
        parser: as in `--with tree:PARSER`, such as another language's. It is tried in place of
            the model's own, in each model that has one.
        seed: for the order of the words.
    """
    machine = Machine.find(threads, device)
    bank = Treebank.read(treebank, reference, metric, language, html, encoding, machine)
    if not (named := bank.models(models)):
        raise PlaitError("Give at least one model folder after the treebank.")
    swaps = {name: _swap(model, parser) for name, model in named.items() if parser}
    if parser and not any(swaps.values()):
        raise PlaitError("None of these models has a parser, so --parser has nothing to replace.")
    bank.check_scoring(named.values())

    source = bank.source.lines
    jumbled = [shuffled(each.text, each.tree.spans(each.text), seed) for each in bank.sentences]
    # The wrong parser goes first: opening it can still fail, and should do so early.
    wrong = {n: bank.translate(named[n], source, knowledge=s) for n, s in swaps.items() if s}
    outputs: dict[str, dict[str, list[str]]] = {}
    for name, model in named.items():
        texts = bank.translate(model, source, jumbled) + wrong.get(name, [])
        outputs[name] = dict(zip((ORIGINAL, SHUFFLED, WRONG_PARSER), texts, strict=False))
    scored = bank.score(
        {f"{name} ({how})": lines for name in outputs for how, lines in outputs[name].items()}
    )
    trials = {
        name: _trials(texts, {how: scored.scores[f"{name} ({how})"] for how in texts})
        for name, texts in outputs.items()
    }
    found = Perturbations(scored.notes, scored.metric, seed, jumbled, trials)
    if html:
        found.write(Path(html))
    return found


def _swap(model: Path, parser: Place) -> list[str]:
    """The `--with` list that replaces each of the model's parsers."""
    views = folder.manifest(model).views
    kinds = {name: folder.manifest(model / folder.VIEWS / name).kind for name in views}
    return [f"{name}=tree:{parser}" for name, kind in kinds.items() if kind in _PARSERS]


def _trials(outputs: dict[str, list[str]], scores: dict[str, Array]) -> dict[str, Trial]:
    before = scores[ORIGINAL]
    trials = {ORIGINAL: Trial(float(before.mean()), before.tolist(), outputs[ORIGINAL])}
    for how in list(outputs)[1:]:
        after, lines = scores[how], outputs[how]
        test = paired_t_test(before, after)
        percent = percent_of(test.mean, trials[ORIGINAL].score)
        changed = sum(map(str.__ne__, lines, outputs[ORIGINAL], strict=True))
        trials[how] = Trial(float(after.mean()), after.tolist(), lines, test, percent, changed)
    return trials
