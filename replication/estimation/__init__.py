"""From people to labelled estimates.

`tables` and `regression` make `Estimates`, as `study_tables` and `study_models` do from a study
file. A plain model is laid out by `design`, fitted by `newton` and described by `fitted`.
`study_formulas` lays out a study's other models, for `likelihoods` to fit.
`results` takes in what statsmodels and linearmodels fit, and `comparing` repeats it on a release.
`combining` pools the estimates of several releases, and `overlap` compares them with the original.
"""
