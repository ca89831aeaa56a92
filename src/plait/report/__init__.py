"""Results as people read them: tables in a terminal, and one self-contained web page."""

from plait.report.figures import Bars, Lines, Ranges
from plait.report.page import Section, write_page
from plait.report.table import Table

__all__ = ["Bars", "Lines", "Ranges", "Section", "Table", "write_page"]
