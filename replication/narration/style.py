"""One look for every figure. The colours are Okabe and Ito's, safe for colour-blind readers."""

import matplotlib as mpl

INK, GREY, LIGHT = "#222222", "#777777", "#DDDDDD"
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
WIDTH = 7.5
"""Inches. A figure of this width fills the page's column, with text at reading size."""
DPI = 150

SERIES = {
    "original": INK,
    "cart": BLUE,
    "cart-2020": ORANGE,
    "cart-rates": GREEN,
    "forest": PURPLE,
    "outside": RED,
    "bootstrap": GREY,
    "independent": SKY,
    "published": GREY,
}

SEVERITY = {
    "No effect": "#CFE6F5",
    "Moderate": "#FBE3A6",
    "Severe": "#EE9B66",
    "Not rated": "#F2F2F2",
}
"""Backgrounds for dark text. They darken with severity, and the word is always written too."""


def use() -> None:
    """Make the book's style matplotlib's default."""
    mpl.rcdefaults()
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.8),
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "font.size": 9.5,
            "text.color": INK,
            "text.parse_math": False,  # "$5 to $10" is a label, not an equation
            "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": GREY,
            "axes.titlesize": 10,
            "axes.titleweight": "bold",
            "axes.titlelocation": "left",
            "axes.axisbelow": True,
            "grid.color": LIGHT,
            "grid.linewidth": 0.6,
            "legend.frameon": False,
            "legend.fontsize": 8.5,
            "lines.linewidth": 1.5,
            "lines.markersize": 4.5,
        }
    )
