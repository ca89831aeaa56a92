"""`plait translate`."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from plait.cli.options import Encoding, Knowledge, Threads
from plait.errors import PlaitError

if TYPE_CHECKING:
    from plait.system import Candidate

# JSON lets these three through, but some readers would end the line at them.
_ESCAPES = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def translate(
    model: Annotated[
        str,
        Argument(
            metavar="MODEL",
            help="A model folder, an OPUS-MT model's name, apertium:PAIR or dictionary:FILE.",
        ),
    ],
    file: Annotated[
        Path | None,
        Argument(
            metavar="FILE",
            help="Lines of text, or PO, XLIFF, SRT, WebVTT, HTML or Markdown."
            "  [default: standard input]",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="[default: standard output]")
    ] = None,
    beam: Annotated[
        int | None, Option(metavar="N", min=1, help="Beam size.  [default: the model's, 4]")
    ] = None,
    glossary: Annotated[
        Path | None, Option(metavar="FILE", help="Terms, each with the translation to use.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Let -o be the input.")] = False,
    as_json: Annotated[
        bool, Option("--json", help="Write a JSON object for each line, with a confidence.")
    ] = False,
    nbest: Annotated[
        int, Option(metavar="N", min=1, help="Up to N translations of each line, as JSON.")
    ] = 1,
    consensus: Annotated[
        int, Option(metavar="N", min=1, help="Choose by consensus among the N best.")
    ] = 1,
    knowledge: Knowledge = None,
    encoding: Encoding = "utf-8",
    device: Annotated[str, Option(metavar="NAME", help="cpu, cuda, cuda:N or mps.")] = "cpu",
    threads: Threads = None,
) -> None:
    """Translate a document, or text with one output line for each input line."""
    from plait.api import documents
    from plait.api.models import load
    from plait.api.outputs import Accompanied, beside
    from plait.formats.atomic import writing
    from plait.formats.lines import open_bytes, stream_lines

    with ExitStack() as stack:
        reader, name, writer = sys.stdin.buffer, "standard input", sys.stdout.buffer
        if file and str(file) != "-":
            reader, name = stack.enter_context(open_bytes(file)), str(file)
        if output and str(output) != "-":
            if not overwrite:
                documents.check_output(output, reader)
            if glossary and output.exists() and output.samefile(glossary):
                raise PlaitError(f"-o {output} would overwrite the glossary. Choose another name.")
            writer = stack.enter_context(writing(output))
        translator = load(
            model, knowledge=knowledge or (), consensus=consensus, device=device, threads=threads
        )
        if glossary:
            entries = documents.read_glossary(translator, glossary, encoding)
            translator = translator.with_glossary(entries)
        outputs = translator.files if isinstance(translator, Accompanied) else {}
        if file and documents.is_document(file):
            if as_json or nbest > 1 or outputs:
                raise PlaitError(
                    f"{file} is a document, and --json, --nbest and outputs:FILE are for lines. "
                    "To read it as lines, give it on standard input."
                )
            writer.write(documents.translate_document(translator, file, beam, encoding))
            writer.flush()
            return
        for views in beside(stream_lines(reader, name, encoding), name, outputs, encoding):
            lines, found = views["source"], translator.propose_from(views, beam, nbest)
            if as_json or nbest > 1:
                rows = [_json(*row, nbest > 1) for row in zip(lines, found, strict=True)]
            else:
                rows = [candidates[0].text for candidates in found]
            writer.write("".join(f"{row}\n" for row in rows).encode())
            writer.flush()


def _json(source: str, candidates: list[Candidate], with_alternatives: bool) -> str:
    best, *others = (
        {"translation": text, "confidence": round(confidence, 4)} for text, confidence in candidates
    )
    row = {"source": source, **best, **({"alternatives": others} if with_alternatives else {})}
    return json.dumps(row, ensure_ascii=False).translate(_ESCAPES)
