"""From people to labelled estimates.

`tables` and `regression` make `Estimates`; `own` does so from a study file's tables and models.
`combining` pools the estimates of several releases, and `overlap` compares them with the original.
"""
