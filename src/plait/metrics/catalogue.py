"""Metrics by name."""

import re
from typing import Literal, get_args, get_origin

import msgspec

from plait.errors import PlaitError
from plait.metrics.bleu import Bleu
from plait.metrics.chrf import Chrf, ChrfPlusPlus
from plait.metrics.comet import Comet
from plait.metrics.levenshtein import Levenshtein
from plait.metrics.meteor import Meteor
from plait.metrics.metric import Metric
from plait.metrics.ribes import Ribes
from plait.metrics.rouge import Rouge1, Rouge2, RougeL
from plait.metrics.ter import Ter
from plait.metrics.transquest import TransQuest
from plait.metrics.wer import Wer

METRICS: dict[str, type[Metric]] = {
    "bleu": Bleu,
    "chrf": Chrf,
    "chrf++": ChrfPlusPlus,
    "ter": Ter,
    "wer": Wer,
    "meteor": Meteor,
    "rouge1": Rouge1,
    "rouge2": Rouge2,
    "rougel": RougeL,
    "ribes": Ribes,
    "levenshtein": Levenshtein,
    "comet": Comet,
    "transquest": TransQuest,
}


def parse_metrics(requests: list[str]) -> dict[str, Metric]:
    """Metrics from requests such as `chrf` and `bleu:tokenize=char:case=lc`.

    Each is kept under its name, or under the whole request if two share a name.
    """
    requests = list(dict.fromkeys(filter(None, map(str.strip, requests))))
    if not requests:
        raise PlaitError(f"No metric was named. Choose from: {', '.join(METRICS)}.")
    parsed = [_parse(request) for request in requests]
    names = [name for name, _ in parsed]
    return {
        name if names.count(name) == 1 else request: metric
        for request, (name, metric) in zip(requests, parsed, strict=True)
    }


def _parse(request: str) -> tuple[str, Metric]:
    name, _, rest = request.partition(":")
    name = name.lower()
    if name not in METRICS:
        raise PlaitError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
    # Only a colon before `key=` begins an option, so a value may be a Windows path.
    pairs = [option.partition("=") for option in re.split(r":(?=\w+=)", rest) if option]
    try:
        options = {key: value for key, _, value in pairs}
        return name, msgspec.convert(options, METRICS[name], strict=False)
    except msgspec.ValidationError as error:
        usage = ", ".join(map(_usage, msgspec.structs.fields(METRICS[name])))
        raise PlaitError(
            f"{request}: {str(error).replace('$.', '')}.\n"
            f"Write {name}:OPTION=VALUE. Its options are: {usage}."
        ) from error


def _usage(field: msgspec.structs.FieldInfo) -> str:
    kinds = (field.type, *get_args(field.type))
    choices = [value for kind in kinds if get_origin(kind) is Literal for value in get_args(kind)]
    return f"{field.name} ({', '.join(choices)})" if choices else field.name
