"""The diagram of a sampling experiment."""

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from replication.chapters.plots import style


def design_diagram(source: str | None = None, synthesis: str = "synthesise") -> Figure:
    """Which data come from which. With a `source` sample, the synthesiser sees only that."""
    figure, axis = plt.subplots(figsize=(style.WIDTH, 2.5))
    axis.set(xlim=(-0.4, 2.4), ylim=(-0.3, 1.3))
    axis.set_axis_off()

    def box(x: float, y: float, words: str, colour: str) -> plt.Text:
        frame = {"boxstyle": "round,pad=0.6", "facecolor": "white", "edgecolor": colour}
        return axis.text(x, y, words, ha="center", va="center", bbox=frame)

    def arrow(start: plt.Text, end: plt.Text, words: str, heads: str = "->") -> None:
        (x0, y0), (x1, y1) = start.get_position(), end.get_position()
        line = {"arrowstyle": heads, "color": style.GREY, "shrinkA": 4, "shrinkB": 4}
        line |= {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        axis.annotate("", (x1, y1), (x0, y0), arrowprops=line, zorder=4)
        middle, offset = ((x0 + x1) / 2, (y0 + y1) / 2), (0, 5) if y0 == y1 else (5, -3)
        align = "center" if y0 == y1 else "left"
        axis.annotate(words, middle, offset, textcoords="offset points", ha=align, size=8.5)

    original = box(0, 1, "Original\npopulation", style.INK)
    synthetic = box(2, 1, "Synthetic\npopulation", style.BLUE)
    ours = box(0, 0, "Original\nsamples", style.INK)
    theirs = box(2, 0, "Synthetic\nsamples", style.BLUE)
    seen = box(1, 1, source, style.INK) if source else original
    if source:
        arrow(original, seen, "sample once")
    arrow(seen, synthetic, synthesis)
    arrow(original, ours, "sample, and score\nagainst the original")
    arrow(synthetic, theirs, "sample, and score\nagainst the synthetic")
    arrow(ours, theirs, "Are the scores alike?", "<->")
    return figure
