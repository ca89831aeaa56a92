"""How well tags and a glossary's terms are placed, on the first lines of a corpus's dev set.

    python benchmarks/guiding.py MODEL CORPUS_FOLDER [--dictionary FREEDICT_FILE]

Words are aligned on training pairs together with the model's own translations. The alignment says
where a tag should land, and the training pairs alone give a glossary. No reference is aligned.
"""

import argparse
import random
import re
import time
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

from sacrebleu import corpus_chrf

import plait
from plait.api.documents import read_glossary
from plait.documents.locating import words
from plait.formats.lines import iter_lines
from plait.text.alignment import align
from plait.text.languages import lower

TRAINING_PAIRS, COMMON_WORDS = 8_000, 100


def read(folder, part, language, count):
    return list(islice(iter_lines(next(folder.glob(f"{part}.{language}*"))), count))


def aligned(sources, targets, languages):
    """For each pair: the words of each side, and their links."""
    sides = [
        [words(t, code) for t in side]
        for side, code in zip((sources, targets), languages, strict=True)
    ]
    links = align(*([[word.key for word in found] for found in side] for side in sides), threads=1)
    return [(a, b, found.tolist()) for a, b, found in zip(*sides, links, strict=True)]


def tagged(lines, pairs):
    """Lines with a tag around one to three words, and the words that it should land on."""
    chance = random.Random(0)
    for line, (ours, _, links) in zip(lines, pairs, strict=True):
        for _ in range(10 * (len(ours) > 3)):
            size = chance.randint(1, 3)
            first = chance.randrange(len(ours) - size + 1)
            inside = range(first, first + size)
            linked = [j for i, j in links if i in inside]
            run = range(min(linked, default=0), max(linked, default=-1) + 1)
            if {i for i, j in links if j in run} == set(inside):
                start, end = ours[first].start, ours[inside[-1]].end
                yield line, f"{line[:start]}<b>{line[start:end]}</b>{line[end:]}", set(run)
                break


def tags(translator, lines, plain, pairs):
    cases = list(tagged(lines, pairs))
    start = time.process_time()
    outputs = translator.translate([case[1] for case in cases])
    seconds, usual, counts = (
        time.process_time() - start,
        dict(zip(lines, plain, strict=True)),
        Counter(),
    )
    for (line, _, wanted), output in zip(cases, outputs, strict=True):
        counts["balanced"] += re.findall("</?b>", output) == ["<b>", "</b>"]
        counts["same text"] += (text := re.sub("</?b>", "", output)) == usual[line]
        inside = range(output.find("<b>"), output.find("</b>") - len("<b>"))
        found = {
            i
            for i, word in enumerate(words(text, translator.profile.target))
            if word.start in inside
        }
        counts["exact"] += found == wanted
        counts["overlapping"] += bool(found & wanted)
    shares = ", ".join(f"{name} {count / len(cases):.1%}" for name, count in counts.items())
    print(f"tags, {len(cases)} lines in {seconds:.1f} s: {shares}")


def learned(sources, targets, pairs):
    """Each word's usual translation in training, but for the commonest words."""
    seen, translations = Counter(), defaultdict(Counter)
    for source, target, (ours, theirs, links) in zip(sources, targets, pairs, strict=True):
        for i, word in islice(enumerate(ours), 1, None):
            seen[text := source[word.start : word.end]] += 1
            run = [j for k, j in links if k == i]
            if run and len(run) == run[-1] - run[0] + 1 and text.isalpha():
                translations[text][target[theirs[run[0]].start : theirs[run[-1]].end]] += 1
    for text, count in seen.most_common()[COMMON_WORDS:]:
        for translation, times in translations[text].most_common(1):
            if times >= max(2, count / 2):
                yield text, translation


def terms(name, translator, entries, lines, plain, references):
    guided, target = translator.with_glossary(entries), translator.profile.target
    calls = [guided.glossary.calls(line) for line in lines]
    start = time.process_time()
    outputs = guided.translate(lines)
    seconds, called = time.process_time() - start, sum(map(bool, calls))
    print(f"{name}: {len(entries):,} terms, called for in {called} lines, {seconds:.1f} s")
    for label, texts in ("without", plain), ("with", outputs):
        spelled = inflected = listed = 0
        for wanted, text in zip(calls, texts, strict=True):
            found, low = words(text, target), lower(text, target)
            has = [any(lower(t.text, target) in low for t in call.targets) for call in wanted]
            forms = [guided.glossary.answers([call], text, found)[0] for call in wanted]
            literal = [a for a, call in zip(has, wanted, strict=True) if not call.is_inflected]
            listed += bool(literal)
            spelled += bool(literal) and all(literal)
            inflected += bool(wanted) and all(a or b for a, b in zip(has, forms, strict=True))
        print(
            f"  {label:7} all terms in {inflected / called:.1%}, letter for letter in "
            f"{spelled / listed:.1%} of {listed}, chrF {corpus_chrf(texts, [references]).score:.1f}"
        )
    return outputs


def from_dictionary(translator, path, sources):
    """The first translation of each word that is not among the commonest in training."""
    language = translator.profile.source
    seen = Counter(word.key for line in sources for word in words(line, language))
    common, first = dict(seen.most_common(COMMON_WORDS)), {}
    for term, translation in read_glossary(translator, path):
        if term.isalpha() and lower(term, language) not in common:
            first.setdefault(term, translation)
    return list(first.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dictionary", type=Path)
    parser.add_argument("--lines", type=int, default=300)
    given = parser.parse_args()
    translator = plait.load(given.model, threads=1)
    languages = translator.profile.source, translator.profile.target
    lines, references = (read(given.corpus, "dev", code, given.lines) for code in languages)
    sources, targets = (read(given.corpus, "train", code, TRAINING_PAIRS) for code in languages)
    translator.translate(lines[:5])
    start = time.process_time()
    plain = translator.translate(lines)
    print(f"plain, {len(lines)} lines in {time.process_time() - start:.1f} s")
    pairs = aligned(lines + sources, plain + targets, languages)
    tags(translator, lines, plain, pairs[: len(lines)])
    glossaries = {"training": list(learned(sources, targets, pairs[len(lines) :]))}
    if given.dictionary:
        glossaries["dictionary"] = from_dictionary(translator, given.dictionary, sources)
    for name, entries in glossaries.items():
        terms(name, translator, entries, lines, plain, references)


if __name__ == "__main__":
    main()
