"""The forms that the API's arguments take, and the defaults that `--help` shows.

`--help` imports this, so it must import nothing slow.
"""

from collections.abc import Mapping, Sequence
from os import PathLike

Place = str | PathLike[str]  # a file or a folder
Places = Place | Sequence[Place]
Text = Place | Sequence[str]  # a file, or its sentences
Outputs = Text | Sequence[Text] | Mapping[str, Text]  # one system's, or several systems'

METRICS = "bleu,chrf"
SAMPLES = 1000  # test sets that the bootstrap draws
SEED = 1
STUDY_METRIC = "chrf"
WORST = 30.0  # percent of a treebank's sentences


def several[One](given: Place | Sequence[One]) -> list[One]:
    """A list, where one string or path stands for a list of one."""
    return [given] if isinstance(given, str | PathLike) else list(given)  # type: ignore[list-item]
