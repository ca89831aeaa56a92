"""From the corpora that a user names to clean training and dev text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from plait.api.outputs import Companion
from plait.api.training.monolingual import read_monolingual
from plait.errors import PlaitError
from plait.formats.atomic import replacing
from plait.formats.locate import Part, Role, locate
from plait.formats.pairs import Pairs, read_pairs
from plait.formats.rows import Request
from plait.system import Languages
from plait.text.cleaning import DEV_RULES, TRAINING_RULES
from plait.text.corpus import Corpus
from plait.text.splits import choose_dev, keys_of, overlapping


@dataclass(frozen=True)
class Prepared:
    """Text to train on, text to validate on, and an account of the rest."""

    train: Corpus
    dev: Corpus
    held_out: Corpus  # the dev set and the test set
    own: Corpus  # the training text, with any that a dev set was split off from
    mono: list[str]  # sentences in the target language alone
    read: int  # training pairs before cleaning, and before any dev set was split off
    dropped: dict[str, int]  # of those, by reason
    notes: list[str]  # what was decided about the files, for showing to the user
    _rejects: bytes = field(repr=False)

    def write_rejects(self, path: Path) -> None:
        """Write each dropped pair as a line of JSON, which no spreadsheet takes for a formula."""
        with replacing(path) as temporary:
            temporary.write_bytes(self._rejects)


def prepare(
    corpora: Sequence[Path],
    dev: Path | None,
    source: str,
    target: str,
    *,
    encoding: str = "utf-8",
    seed: int = 1,
    test: Sequence[Path] = (),
    companions: Mapping[str, Sequence[Companion]] = {},
    mono: Sequence[Path] = (),
) -> Prepared:
    """Read and clean the corpora. No sentence of the dev or test text is left in training.

    Without `dev`, the dev set is a folder's own dev files, or else is split off using `seed`.
    `companions` are views in files: one for the corpora, and another for any dev files.
    """
    request = Request(source, target, encoding)
    notes: list[str] = []
    parts = _assign(corpora, dev, test, request, notes)
    training = read_pairs(parts["train"], request, notes)
    given_dev = read_pairs(parts["dev"], request, notes)
    testing = read_pairs(parts["test"], request, notes)

    sieve = training.sieve
    for name, (of_training, *of_dev) in companions.items():
        of_training.attach(sieve, name, "the corpus", encoding)
        if bool(of_dev) != bool(given_dev.parts):
            raise PlaitError(
                f"{of_training.path}: write FILE,DEV_FILE when the dev set has files of its own, "
                "and FILE alone when it is split off."
            )
        if of_dev:
            of_dev[0].attach(given_dev.sieve, name, "the dev set", encoding)
    sieve.apply(TRAINING_RULES)
    _require_pairs(training, corpora, "train", notes)
    keys = keys_of(sieve.corpus, source, target)
    test_keys = keys_of(testing.sieve.corpus, source, target)
    sieve.drop("also in the test set", overlapping(keys, test_keys))

    own = None
    if dev or given_dev.parts:
        given_dev.sieve.apply(DEV_RULES)
        _require_pairs(given_dev, [dev] if dev else given_dev.parts, "validate", notes)
        if counts := given_dev.sieve.counts():
            notes.append(f"Dropped from the dev set: {tally(counts)}.")
        dev_set = given_dev.sieve.survivors()
    else:
        own = sieve.survivors()
        rows = choose_dev(keys, sieve.kept, seed)
        sieve.kept[rows] = False
        dev_set = sieve.corpus.take(rows)
    sieve.drop("also in the dev set", overlapping(keys, keys_of(dev_set, source, target)))
    _require_pairs(training, corpora, "train", notes)

    rejects = msgspec.json.Encoder().encode_lines(
        pairs.reject(row, reason)
        for pairs in (training, given_dev)
        for row, reason in pairs.sieve.rejects()
    )
    test_set = testing.sieve.corpus
    held_out = Corpus.of(dev_set.source + test_set.source, dev_set.target + test_set.target)
    train, alone = sieve.survivors(), []
    for path in mono:
        alone += read_monolingual(path, train, held_out, Languages(source, target), encoding, notes)
    return Prepared(
        train=train,
        dev=dev_set,
        held_out=held_out,
        own=own or train,
        mono=list(dict.fromkeys(alone)),
        read=len(sieve.corpus),
        dropped=sieve.counts(),
        notes=list(dict.fromkeys(notes)),
        _rejects=rejects,
    )


def read_corpus(corpus: Path, source: str, target: str) -> Corpus:
    """Every pair that has both sides."""
    request, notes = Request(source, target, "utf-8"), list[str]()
    pairs = read_pairs(locate(corpus, request, notes), request, notes)
    pairs.sieve.apply(DEV_RULES)
    _require_pairs(pairs, [corpus], "draw", notes)
    return pairs.sieve.survivors()


def _assign(
    corpora: Sequence[Path],
    dev: Path | None,
    test: Sequence[Path],
    request: Request,
    notes: list[str],
) -> dict[Role, list[Part]]:
    """Decide what each file is for. In a folder its name decides; named outright, the user does."""

    def held_out(paths: Iterable[Path], role: Role) -> Iterable[Part]:
        for path in paths:
            found = locate(path, request, notes)
            yield from [part for part in found if part.role == role] or found

    parts: dict[Role, list[Part]] = {
        "train": [],
        "dev": list(held_out([dev] if dev else [], "dev")),
        "test": list(held_out(test, "test")),
    }
    reserved = {part.identity for part in parts["dev"] + parts["test"]}
    seen = set()
    for path in corpora:
        for part in locate(path, request, notes):
            if part.identity in seen or (part.in_folder and part.identity in reserved):
                continue
            seen.add(part.identity)
            if part.role == "train":
                parts["train"].append(part)
            elif not part.in_folder:
                parts["train"].append(part)
                notes.append(f"Training on {part}, though it is named like a {part.role} set.")
            elif part.role == "dev" and not dev:
                parts["dev"].append(part)
                notes.append(f"Using {part} as the dev set.")
            else:
                parts["test"].append(part)
                notes.append(f"Keeping {part} out of training: it is named like a {part.role} set.")
    return parts


def _require_pairs(pairs: Pairs, names: Sequence[object], use: str, notes: list[str]) -> None:
    if pairs.sieve.kept.any():
        return
    if counts := pairs.sieve.counts():
        why = f"Dropped: {tally(counts)}. Add pairs that have none of these faults."
    else:
        why = notes[-1] if notes else "Add some, or name another corpus."
    raise PlaitError(f"{', '.join(map(str, names))}: there are no pairs to {use} on. {why}")


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
