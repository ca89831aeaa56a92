from hypothesis import given, settings
from hypothesis import strategies as st

from plait.metrics.edits import edit_path

sentences = st.lists(st.sampled_from("abc"), max_size=9)


def by_the_table(reference, output, prefer):
    """The textbook algorithm, keeping each cell's path. `min` takes the first of equals."""
    row = [(j, "d" * j) for j in range(len(reference) + 1)]
    for i, word in enumerate(output, 1):
        above, row = row, [(i, "i" * i)]
        for j, wanted in enumerate(reference, 1):
            gaps = [(row[-1], "d"), (above[j], "i")][:: 1 if prefer == "d" else -1]
            steps = [(above[j - 1], "=" if word == wanted else "s"), *gaps]
            cells = [(cost + (edit != "="), path + edit) for (cost, path), edit in steps]
            row.append(min(cells, key=lambda cell: cell[0]))
    return row[-1][1]


@settings(max_examples=400)
@given(sentences, sentences, st.sampled_from("di"))
def test_the_path_and_its_ties_equal_the_textbook(reference, output, prefer):
    assert edit_path(reference, output, prefer) == by_the_table(reference, output, prefer)
