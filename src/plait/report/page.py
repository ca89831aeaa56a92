"""One web page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from plait.formats.atomic import replacing
from plait.report.figures import Figure
from plait.report.table import Table


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it, in this order."""

    title: str
    text: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    small_print: Sequence[str] = ()


def write_page(
    path: Path,
    title: str,
    sections: Sequence[Section],
    notes: Sequence[str] = (),
    sentences: dict[str, Any] | None = None,
) -> None:
    """Write what `render_page` gives."""
    page = render_page(title, sections, notes, sentences)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def render_page(
    title: str,
    sections: Sequence[Section],
    notes: Sequence[str] = (),
    sentences: dict[str, Any] | None = None,
) -> str:
    """A page's HTML. `notes` stand at its top, and `sentences` is from `side_by_side`."""
    import jinja2  # most runs write no page

    assets = files("plait.report") / "assets"
    script = (assets / "sentences.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("plait.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template("page.html").render(
        title=title,
        sections=sections,
        notes=notes,
        sentences=sentences,
        script=script,
        # The browser runs this script and no other, whatever the users' text holds.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
