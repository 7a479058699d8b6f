"""From people to labelled estimates.

`tables` and `regression` make `Estimates`. `own` does so from a study file's tables, and `terms`
from its models, which `design` lays out and `newton` fits. `combining` pools the estimates of
several releases, and `overlap` compares them with the original.
"""
