"""The files that the commands of `scaling.py` name, at any size. No line comes twice in one."""

import json
import random
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from html import escape
from importlib.util import find_spec
from itertools import count, islice
from pathlib import Path

from measure import lines, write_lines

DEV_PAIRS = 200
PAIRS_A_TREE = 20
TERMS, COMMON_WORDS, GLOSSARY_PAIRS = 500, 100, 20_000
CORPORA = {"en-tr": "tatoeba-en-tr", "br-fr": "ofis-br-fr"}

Writer = Callable[[Path, int, Path], object]  # takes DATA, the size, and the file to write


@cache
def pairs(data: Path, languages: str = "en-tr", part: str = "train") -> list[tuple[str, str]]:
    """With distinct sources, and shuffled so that any number of them is a fair sample."""
    sides = (lines(data / CORPORA[languages] / part, code) for code in languages.split("-"))
    found = list(dict(zip(*sides, strict=True)).items())
    random.Random(0).shuffle(found)
    return found


def unseen(data: Path, size: int) -> list[tuple[str, str]]:
    """From the far end of the corpus, which the models that translate were not trained on."""
    return pairs(data)[-size:]


def table(rows: Iterable[tuple[str, str]], path: Path) -> None:
    write_lines(path, map("\t".join, rows))


def corpus(languages: str, data: Path, size: int, path: Path) -> None:
    table(pairs(data, languages)[:size], path)


def dev(languages: str, data: Path, size: int, path: Path) -> None:
    table(pairs(data, languages, "dev")[: min(size, DEV_PAIRS)], path)


def side(column: int, data: Path, size: int, path: Path) -> None:
    write_lines(path, (pair[column] for pair in unseen(data, size)))


def tmx(data: Path, size: int, path: Path) -> None:
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="tr"><seg>{}</seg></tuv></tu>'
    units = (unit.format(*map(escape, pair)) for pair in pairs(data)[:size])
    write_lines(path, ['<tmx version="1.4"><header srclang="en"/><body>', *units, "</body></tmx>"])


def workbook(data: Path, size: int, path: Path) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("en", "tr"), *pairs(data)[:size]]:
        sheet.append(row)
    book.save(path)


def page(paragraph: str, data: Path, size: int, path: Path) -> None:
    """Paragraphs of two sentences. `paragraph` puts a tag around a word of the second."""
    sentences = [escape(source, quote=False) for source, _ in unseen(data, 2 * size)]
    rows = []
    for first, second in zip(sentences[::2], sentences[1::2], strict=True):
        word = max(re.findall(r"(?<!&)\b\w+", second), key=len)
        rows.append(paragraph.format(first, *second.partition(word)))
    write_lines(path, rows)


def catalogue(data: Path, size: int, path: Path) -> None:
    quoted = (json.dumps(source, ensure_ascii=False) for source, _ in unseen(data, size))
    write_lines(path, (f'msgid {source}\nmsgstr ""\n' for source in quoted))


def xliff(data: Path, size: int, path: Path) -> None:
    head = '<xliff version="1.2"><file source-language="en" target-language="tr"><body>'
    units = (
        f'<trans-unit id="{number}"><source>{escape(source)}</source></trans-unit>'
        for number, (source, _) in enumerate(unseen(data, size))
    )
    write_lines(path, [head, *units, "</body></file></xliff>"])


def subtitles(data: Path, size: int, path: Path) -> None:
    cues = []
    for second, (source, _) in enumerate(unseen(data, size), 1):
        time = f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
        cues.append(f"{second}\n{time},000 --> {time},900\n{source}\n")
    write_lines(path, cues)


def glossary(data: Path, _: int, path: Path) -> None:
    """Frequent words, each with the target word that goes with it best by Dice's coefficient."""
    sources, targets = Counter[str](), Counter[str]()
    together = defaultdict[str, Counter[str]](Counter)
    for pair in pairs(data)[:GLOSSARY_PAIRS]:
        ours, theirs = (sorted(set(re.findall(r"\w{3,}", text))) for text in pair)
        sources.update(ours)
        targets.update(theirs)
        for word in ours:
            together[word].update(theirs)
    terms = []
    for word, times in sources.most_common()[COMMON_WORDS:][:TERMS]:
        dice = {other: both / (times + targets[other]) for other, both in together[word].items()}
        terms.append((word, max(dice, key=dice.__getitem__)))
    table(terms, path)


def wmt(name: str, data: Path, size: int, path: Path) -> None:
    """A file of WMT22, over and over, with the copy's number in each line."""
    text = lines(data / "wmt22-de-en" / name, path.suffix[1:])
    random.Random(0).shuffle(text)  # every file alike
    write_lines(path, islice((f"{line} {copy}" for copy in count() for line in text), size))


def treebank(language: str, data: Path, size: int, path: Path) -> None:
    [file] = data.glob(f"ud/*/{language}_pud-ud-test.conllu*")
    trees = "\n".join(lines(file.with_name(f"{language}_pud-ud-test"), "conllu")).split("\n\n")
    write_lines(path, (f"{tree.strip()}\n" for tree in trees[:size]))


def few_trees(data: Path, size: int, path: Path) -> None:
    treebank("en", data, max(size // PAIRS_A_TREE, 10), path)


def bert(data: Path, _: int, path: Path) -> None:
    """Untrained and two layers deep, so that the time is Plait's and not the encoder's."""
    from transformers import BertConfig, BertModel, BertTokenizer, logging

    logging.disable_progress_bar()
    text = (source for source, _ in unseen(data, 10_000))
    tokenizer = BertTokenizer().train_new_from_iterator(text, 4_000, show_progress=False)
    tokenizer.save_pretrained(path)
    shape = {"hidden_size": 128, "intermediate_size": 512, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokenizer), num_hidden_layers=2, **shape)
    BertModel(config).save_pretrained(path)


def reranked(_data: Path, _size: int, path: Path) -> None:
    """The default's largest result, from models at hand. Training might keep fewer voters."""
    names, work = ["pbmt", "hiero", "network"], path.parents[1]
    for name in names:
        shutil.copytree(work / f"{name}-x10" / "model", path / "views" / name)
    shutil.copy(path / "views" / "network" / "text.json", path)
    votes = {name: {"count": 4, "words": 1, "phrases": 1} for name in names}
    manifest = {"format": 1, "kind": "reranker", "recipe": {"votes": votes}, "views": names}
    (path / "model.json").write_text(json.dumps(manifest))


WRITERS: dict[str, Writer] = {
    **{f"{languages}.tsv": partial(corpus, languages) for languages in CORPORA},
    **{f"dev.{languages}.tsv": partial(dev, languages) for languages in CORPORA},
    "en-tr.tmx": tmx,
    "en-tr.xlsx": workbook,
    "text.en": partial(side, 0),
    "mono.tr": partial(side, 1),
    "text.html": partial(page, "<p>{} {}<b>{}</b>{}</p>"),
    "text.md": partial(page, "{} {}**{}**{}\n"),
    "text.po": catalogue,
    "text.xlf": xliff,
    "text.srt": subtitles,
    "terms.tsv": glossary,
    "src.de": partial(wmt, "src"),
    "ref.en": partial(wmt, "ref.A"),
    "a.en": partial(wmt, "systems/Online-A"),
    "b.en": partial(wmt, "systems/Online-B"),
    "c.en": partial(wmt, "systems/PROMT"),
    "en.conllu": partial(treebank, "en"),
    "tr.conllu": partial(treebank, "tr"),
    "few.conllu": few_trees,
    "bert": bert,
    "reranked": reranked,
}


def write(command: str, data: Path, size: int, folder: Path) -> None:
    """Write into `folder` each file that the command names."""
    for name in WRITERS.keys() & re.split("[ :]", command):
        WRITERS[name](data, size, folder / name)


def lacking(command: str) -> str | None:
    """What the command needs, if that is not installed."""
    from plait.formats.freedict import INSTALLED
    from plait.knowledge.apertium.pair import Pair

    needs = (
        ("apertium:", "apertium-br-fr", Pair.installed("br-fr")),
        ("freedict-", "dict-freedict-bre-fra", (INSTALLED / "freedict-bre-fra.index").exists()),
        ("encoder:", "transformers", find_spec("transformers")),
        ("export", "ctranslate2", find_spec("ctranslate2")),
        ("request", "libretranslate-aio", find_spec("libretranslate_aio")),
    )
    return next((name for word, name, found in needs if word in command and not found), None)
