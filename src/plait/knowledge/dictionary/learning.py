"""Learning from a corpus how to use a dictionary.

A model is trained on glosses of this same corpus, and would trust the gloss too far if it were
better there than on new text. So nothing is kept that rests on one or two sentences.
"""

import random
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix
from scipy import optimize, sparse, special

from plait.knowledge.dictionary.evidence import Evidence, Support
from plait.knowledge.dictionary.lexicon import Case, Lexicon
from plait.knowledge.dictionary.rewrites import discover
from plait.knowledge.dictionary.usage import Option, Usage, choice_key, ending_keys
from plait.knowledge.dictionary.words import key
from plait.system import Languages
from plait.text.corpus import Corpus

MIN_HITS = 3  # pairs that a fact about one word must rest on
FREQUENT = 8  # pairs from which a word's own translations are chosen
FAMILIAR = 0.01  # a word in this share of the pairs may be left out: the model knows it better
# Shares of a frequent word's pairs, beyond chance, that hold its first and second translations.
FIRST, SECOND = 0.12, 0.25
PARTNER = 0.3  # the Dice coefficient at which a target word translates a word, listed or not
ALWAYS = 0.9  # or the share of the word's pairs that hold it
PRIOR = 2  # pairs that the general estimate of a translation's chance is worth
MAX_EXAMPLES, MAX_ROWS = 8_000, 300  # rare words to fit weights on; pairs to count partners in

Word = tuple[str, Case]


def learn(lexicon: Lexicon, corpus: Corpus, languages: Languages) -> tuple[Lexicon, Usage]:
    """The lexicon less its misleading phrases, and how to use it."""
    evidence = Evidence(lexicon, corpus, languages)
    usage = discover(lexicon, evidence)
    usage.common = {
        evidence.spelling[word]: len(rows).bit_length() // 2
        for word, rows in evidence.target_rows.items()
        if len(rows) >= FREQUENT
    }
    groups: dict[str, list[Word]] = defaultdict(list)
    for word in evidence.rows:
        groups[choice_key(*word)].append(word)
    rows = {name: set().union(*map(evidence.rows.__getitem__, g)) for name, g in groups.items()}
    rare = [word for word in evidence.rows if len(rows[choice_key(*word)]) < FREQUENT]
    rare = random.Random(0).sample(rare, min(len(rare), MAX_EXAMPLES))

    hits = _hits(usage, lexicon, evidence)
    usage.attested = {h: used for h, senses in hits.items() if (used := _attested(senses, None))}
    usage.weights = _weights(usage, lexicon, evidence, rare, hits)
    usage.endings = _endings(usage, lexicon, evidence, rare)
    for name, group in groups.items():
        if len(rows[name]) >= FREQUENT:
            text, case = max(group, key=lambda word: len(evidence.rows[word]))
            chosen = _choose(text, usage.rank(text, case, lexicon), rows[name], evidence)
            if not chosen and " " in text:
                usage.misleading.append(name)
            elif chosen or len(rows[name]) >= max(FAMILIAR * len(evidence.targets), 4 * FREQUENT):
                usage.choices[name] = chosen
    return lexicon.without(set(usage.misleading)), usage


Hits = dict[str, dict[Word | None, float]]  # for each sense of a headword, by the form that it had


def _hits(usage: Usage, lexicon: Lexicon, evidence: Evidence) -> dict[str, Hits]:
    hits: dict[str, Hits] = defaultdict(lambda: defaultdict(dict))
    for word, rows in evidence.rows.items():
        length = evidence.length(rows)
        for analysis in usage.analyse(word[0], lexicon):
            for sense in lexicon.senses(analysis.headword):
                if not rows.isdisjoint(holding := evidence.holding(sense)):
                    support = evidence.support(rows, holding, length)
                    if support.hits > FIRST * support.trials:
                        hits[analysis.headword][sense][word] = support.hits
    return dict(hits)


def _attested(senses: Hits, ignored: Word | None) -> list[str]:
    totals = {s: sum(by.values()) - by.get(ignored, 0) for s, by in senses.items()}
    return sorted((s for s in totals if totals[s] > MIN_HITS - 1), key=lambda s: -totals[s])


def _support(option: Option, rows: set[int], length: float, evidence: Evidence) -> Support:
    if option.headword:
        return evidence.support(rows, evidence.holding(option.translation), length)
    return evidence.support(rows, evidence.target_rows.get(option.translation, set()), length)


def _weights(
    usage: Usage, lexicon: Lexicon, evidence: Evidence, rare: list[Word], hits: dict[str, Hits]
) -> dict[str, float]:
    """A logistic regression on rare words, which stand for the words of new text."""
    columns: dict[str, int] = {}
    indices, ends, supports = [], [0], []
    for word in rare:
        rows = evidence.rows[word]
        # A new word has had no say in which senses are attested.
        headwords = [analysis.headword for analysis in usage.analyse(word[0], lexicon)]
        attested = {h: _attested(hits[h], word) for h in headwords if h in hits}
        length = evidence.length(rows)
        for option in usage.options(*word, lexicon, attested):
            indices += [columns.setdefault(feature, len(columns)) for feature in option.features]
            ends.append(len(indices))
            supports.append(_support(option, rows, length, evidence))
    if not supports:
        return {}
    features = sparse.csr_array((np.ones(len(indices)), indices, ends))
    successes, trials = np.array(supports).T

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = features @ weights
        value = (trials * np.logaddexp(0, odds) - successes * odds).sum() + (weights**2).sum()
        return value, features.T @ (trials * special.expit(odds) - successes) + 2 * weights

    start = np.zeros(len(columns))
    fit = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    return dict(zip(columns, fit.x.round(2).tolist(), strict=True))


def _endings(
    usage: Usage, lexicon: Lexicon, evidence: Evidence, rare: list[Word]
) -> dict[str, tuple[str, str]]:
    """How a translation's ending follows the word's, as a plural follows a plural."""
    edits: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for word in rare:
        best = usage.rank(*word, lexicon)[0][1]
        if best.headword and (names := ending_keys(word[0], best.translation)):
            listed = key(best.translation, evidence.language)
            for form in evidence.forms(listed):
                if not evidence.rows[word].isdisjoint(evidence.target_rows[form]):
                    stem = Prefix.similarity(listed, form)
                    for name in names:
                        edits[name][listed[stem:], form[stem:]] += 1
    tops = {name: counts.most_common(1)[0] for name, counts in edits.items()}
    return {name: edit for name, (edit, count) in tops.items() if count > MIN_HITS}


def _choose(
    word: str, ranked: list[tuple[float, Option]], rows: set[int], evidence: Evidence
) -> tuple[str, ...]:
    """A frequent word's translations, each in its usual form. The word itself means a name."""
    some = sorted(rows)[:: len(rows) // MAX_ROWS + 1]
    together = Counter(target for row in some for target in evidence.targets[row])
    length = evidence.length(rows)
    shares: dict[str, float] = {}
    for chance, option in ranked:
        hits, trials = _support(option, rows, length, evidence)
        if hits > MIN_HITS - 1:
            form = _usual_form(option, together, evidence)
            shares.setdefault(form, (hits + PRIOR * chance) / (trials + PRIOR))
    is_unexplained = max(shares.values(), default=0) < PARTNER
    if is_unexplained and (partner := _partner(rows, together, evidence)):
        hits, trials = evidence.support(rows, evidence.target_rows[partner], length)
        form = word if partner == word else evidence.spelling[partner]
        shares.setdefault(form, hits / max(trials, 1))
    order = sorted((form for form in shares if shares[form] >= FIRST), key=lambda f: -shares[f])
    if not order or order[0] == word:
        return tuple(order[:1])
    rest = rows - evidence.holding(order[0])  # a second translation must add to the first
    for form in order[1:]:
        hits = evidence.support(rest, evidence.holding(form), length).hits
        if form != word and hits > max(MIN_HITS - 1, SECOND * len(rows)):
            return order[0], form
    return (order[0],)


def _usual_form(option: Option, together: Counter[str], evidence: Evidence) -> str:
    listed = key(option.translation, evidence.language)
    form = max(evidence.forms(listed), key=together.__getitem__, default=listed)
    if option.headword and form != listed and together[form] > max(together[listed], MIN_HITS - 1):
        return evidence.spelling[form]
    return option.translation


def _partner(rows: set[int], together: Counter[str], evidence: Evidence) -> str | None:
    """The target word that comes and goes with this one. Dictionaries omit irregular forms."""
    length, scores = evidence.length(rows), {}
    for target, count in together.most_common(12):
        others = evidence.target_rows[target]
        dice = 2 * len(rows & others) / (len(rows) + len(others))
        hits, trials = evidence.support(rows, others, length)
        # One form of a common word has a low Dice coefficient, but never comes without it.
        if count > MIN_HITS and (dice >= PARTNER or hits > max(ALWAYS * trials, FREQUENT)):
            scores[target] = dice
    return max(scores, key=scores.__getitem__, default=None)
