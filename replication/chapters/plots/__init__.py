"""The book's colours, and the figures that more than one chapter draws."""

from replication.chapters.plots import style
from replication.chapters.plots.curves import (
    MEASURES,
    against_fraction,
    fraction_axis,
    population_label,
    ru_map,
)
from replication.chapters.plots.diagram import design_diagram
from replication.chapters.plots.exhibits import bars, dots, stacks
from replication.chapters.plots.grid import fate_bars, severity_grid
from replication.chapters.plots.style import stacked_bars
