"""Results as people read them: tables in a terminal, and one self-contained web page."""

from plait.report.figures import Bars, Boxes, Dots, Grid, Lines, Ranges, Scatter
from plait.report.page import Section, write_page
from plait.report.table import Table, p_text

__all__ = [
    "Bars",
    "Boxes",
    "Dots",
    "Grid",
    "Lines",
    "Ranges",
    "Scatter",
    "Section",
    "Table",
    "p_text",
    "write_page",
]
