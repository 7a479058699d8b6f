"""The settings that chapters share. A `parameters` cell takes one as `m = defaults.m`."""

from typing import Any

RUN: dict[str, Any] = {
    "data": None,
    "study": None,
    "synthetic": [],
    "seed": 1991,
    "quick": False,
    "build": "_build",
}
"""Every chapter has these. The build writes them into its `parameters` cell."""

m = 10
methods = [
    *("cart-2020", "cart-rates", "bootstrap", "independent"),
    *("pram", "suppression", "pram+suppression"),
]
thresholds: list[float] = []

samples = 100
fractions = [
    *(0.001, 0.0025, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.2, 0.3),
    *(0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.96, 0.97, 0.98, 0.99),
]
sources = [0.01, 0.02, 0.03, 0.04, 0.05]
method = "cart"
margin = 0.02

QUICK = {
    "m": 3,
    "samples": 8,
    "fractions": [0.001, 0.01, 0.05, 0.1, 0.3, 0.5, 0.9, 0.99],
    "sources": [0.01, 0.05],
}
OWN = {"m": 3, "methods": ["cart-rates", "bootstrap", "independent"]}
"""For the book on a user's own study, in which our methods are only there for comparison."""
