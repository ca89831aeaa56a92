"""The model card for people: in the terminal, as Markdown and as a page."""

from collections.abc import Iterator

import msgspec

from plait.recipes.card import CARD, PAGE, README, Card, Data, ViewCard
from plait.recipes.folder import NETWORK, as_json
from plait.report.figures import Dots, Lines
from plait.report.page import Section, render_page
from plait.report.table import Table, p_text

METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF"}


def with_card(files: dict[str, bytes], card: Card) -> dict[str, bytes]:
    """The contents of the whole model folder: these files, and the card in each form."""
    card = msgspec.structs.replace(card, files=(*files, CARD, README, PAGE))
    title, sections = f"Translator from {card.source} to {card.target}", list(_sections(card))
    settings = f"## Settings\n\n```json\n{as_json(card.recipe).decode()}```\n"
    readme = "\n\n".join([f"# {title}", *_markdown(sections), settings])
    page = render_page(title, sections)
    return files | {CARD: as_json(card), README: readme.encode(), PAGE: page.encode()}


def what_helped(card: Card) -> Table | None:
    """Each system alone on dev, and how much better the model is."""
    if not (alone := _alone(card)):
        return None
    own = card.dev.scores
    header = ["System", *(cell for name in own for cell in (METRIC_NAMES[name], "Gain", "p"))]
    rows = [
        [_own_name(card), *(cell for score in own.values() for cell in (f"{score:.1f}", "", ""))]
    ]
    for name, view in alone.items():
        unused = "exact matches only" if view.kind == "memory" else "left out"
        rows.append([name if name in card.views else f"{name} ({unused})"])
        for metric, score in view.scores.items():
            rows[-1] += f"{score:.1f}", f"{own[metric] - score:+z.1f}", p_text(view.p[metric])
    return Table(header, rows, "l" + "r" * (len(header) - 1))


def _alone(card: Card) -> dict[str, ViewCard]:
    """Best first."""
    scored = [(name, view) for name, view in (card.views | card.left_out).items() if view.scores]
    return dict(sorted(scored, key=lambda entry: -sum(entry[1].scores.values())))


def _own_name(card: Card) -> str:
    return f"This model ({card.chosen})" if card.chosen else "This model"


def _sections(card: Card) -> Iterator[Section]:
    yield _score(card)
    if table := what_helped(card):
        yield _comparison(card, table)
    yield _data(card.data)
    if card.curve[-1].step:
        yield _curve(card)


def _score(card: Card) -> Section:
    last = card.curve[-1]
    steps = f"{last.step:,} steps in " if last.step else ""
    when = f"At step {card.dev.step:,}, on" if last.step else "On"
    rows = [[METRIC_NAMES[m], f"{s:.2f}", card.signatures[m]] for m, s in card.dev.scores.items()]
    text = [
        f"{'Fine-tuned' if card.fine_tuned else 'Trained'} by Plait {card.plait} on "
        f"{card.hardware}: {steps}{last.seconds / 60:.1f} minutes, with seed {card.seed}."
        f"{'' if card.finished else ' The run was stopped before its end.'}",
        f"{when} {card.data.validated_on:,} pairs. Dev also guided the training, so new text will "
        "score a little lower.",
    ]
    if card.origin:
        text.insert(1, f"It began as {card.origin}, whose licence still applies.")
    return Section("Dev score", text, tables=[Table(["Metric", "Score", "Signature"], rows, "lrl")])


def _comparison(card: Card, table: Table) -> Section:
    scores = [card.dev.scores, *(view.scores for view in _alone(card).values())]
    series = {METRIC_NAMES[metric]: [one[metric] for one in scores] for metric in card.dev.scores}
    return Section(
        "What helped",
        ["Each system alone on the same pairs, and what the whole model gains over it."],
        [Dots("Dev scores", [_own_name(card), *_alone(card)], series)],
        [table],
        ["p is the chance of such a gain by luck, from a two-sided paired bootstrap."],
    )


def _data(data: Data) -> Section:
    counts = {"Read": data.read} | {f"Dropped: {why}": n for why, n in data.dropped.items()}
    counts |= {"Training": data.train, "Dev": data.dev}
    counts |= {"Target sentences alone": data.mono} if data.mono else {}
    rows = [[name, f"{count:,}"] for name, count in counts.items()]
    return Section("Data", tables=[Table(["", "Pairs"], rows, "lr")])


def _curve(card: Card) -> Section:
    metrics = list(card.dev.scores)
    header = ["Step", "Seconds", "Epochs", "Loss", *map(METRIC_NAMES.__getitem__, metrics)]
    rows = [
        [f"{p.step:,}", f"{p.seconds:.0f}", f"{p.epochs:.1f}", f"{p.loss:.2f}" if p.loss else ""]
        + [f"{p.scores[metric]:.2f}" for metric in metrics]
        for p in card.curve
    ]
    series = {METRIC_NAMES[m]: [point.scores[m] for point in card.curve] for m in metrics}
    figure = Lines("Dev scores", [row[0] for row in rows], series, "Step", "Score")
    figures = [figure] if len(rows) > 1 else []
    title = "The network's learning curve" if NETWORK in card.views else "Learning curve"
    return Section(title, (), figures, [Table(header, rows, "r" * len(header))])


def _markdown(sections: list[Section]) -> Iterator[str]:
    for section in sections:
        yield from (f"## {section.title}", *section.text)
        yield from (table.markdown() for table in section.tables)
        yield from section.small_print
