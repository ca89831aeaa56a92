"""Edit distance between sequences of words."""

from collections.abc import Sequence

MATCH, SUBSTITUTION, DELETION, INSERTION = "=sdi"


def as_strings(reference: Sequence[str], output: Sequence[str]) -> tuple[str, str]:
    """One character for each word, so that string searches and distances work on words."""
    letters = {word: chr(code) for code, word in enumerate({*reference, *output})}
    return "".join([letters[word] for word in reference]), "".join([letters[w] for w in output])


def edit_path(reference: Sequence[str], output: Sequence[str], prefer: str = DELETION) -> str:
    """The fewest edits that turn the reference into the output, one letter each.

    Ties are settled from the end: a match or substitution first, then the `prefer`red one of
    deletion and insertion. TER and the error classes depend on that order, which RapidFuzz does
    not offer. So this is Myers's bit-vector algorithm as Hyyrö (2001) gives it: bit j of each
    integer says how the distance table changes at the reference's word j.
    """
    places: dict[str, int] = {}
    for j, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << j
    everywhere = (1 << len(reference)) - 1
    down_plus, down_minus = everywhere, 0
    columns = []
    for word in output:
        equal = places.get(word, 0)
        diagonal_zero = (((equal & down_plus) + down_plus) ^ down_plus) | equal | down_minus
        across_plus = down_minus | ~(diagonal_zero | down_plus)
        across_minus = down_plus & diagonal_zero
        carried = across_plus << 1 | 1
        down_plus = (across_minus << 1 | ~(diagonal_zero | carried)) & everywhere
        down_minus = carried & diagonal_zero & everywhere
        columns.append((diagonal_zero, down_plus if prefer == DELETION else ~across_plus))

    path = []
    i, j = len(output) - 1, len(reference) - 1
    while i >= 0 and j >= 0:
        diagonal_zero, deleted = columns[i]
        if output[i] == reference[j]:
            edit = MATCH
        elif not diagonal_zero >> j & 1:
            edit = SUBSTITUTION
        else:
            edit = DELETION if deleted >> j & 1 else INSERTION
        path.append(edit)
        i -= edit != DELETION
        j -= edit != INSERTION
    return DELETION * (j + 1) + INSERTION * (i + 1) + "".join(reversed(path))


def by_side(path: str) -> tuple[str, str]:
    """The edit of each reference word, and the edit of each output word."""
    return path.replace(INSERTION, ""), path.replace(DELETION, "")
