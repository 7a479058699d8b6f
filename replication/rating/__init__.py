"""Would an analyst reach the same conclusions? Findings, their fates and severity ratings.

`findings` states them, `shared_rule` picks them where none is known, `severity` is the rule,
`disclosure` says what to hide in one exhibit and `differencing` across several, and `assessment`
applies them all. `from_study` and `from_code` make exhibits, and `originals` feeds them.
"""
