format: jb-book
root: notebooks/index
parts:
  - caption: Start here
    chapters:
      - file: notebooks/verdict
      - file: notebooks/data
      - file: notebooks/variables
      - file: notebooks/real_records
  - caption: Nine papers on real records
    chapters:
      - file: notebooks/open/open_summary
      - file: notebooks/open/angrist_evans_1998
      - file: notebooks/open/bertrand_mullainathan_2004
      - file: notebooks/open/zeileis_2008
      - file: notebooks/open/card_1995
      - file: notebooks/open/meyer_1995
      - file: notebooks/open/boston_mortgages
      - file: notebooks/open/cps_wages
      - file: notebooks/open/fair_1978
      - file: notebooks/open/gerfin_1996
  - caption: Do conclusions survive? (2020)
    chapters:
      - file: notebooks/summary
      - file: notebooks/papers/ballard_1996
      - file: notebooks/papers/champion_1996
      - file: notebooks/papers/drinkwater_1997
      - file: notebooks/papers/eade_1996
      - file: notebooks/papers/gardiner_1996
      - file: notebooks/papers/gardiner_1997
      - file: notebooks/papers/gould_1996
      - file: notebooks/papers/green_1997
      - file: notebooks/papers/leventhal_1994
      - file: notebooks/own_analyses
  - caption: Do samples behave alike? (2023)
    chapters:
      - file: notebooks/experiments/a
      - file: notebooks/experiments/b
      - file: notebooks/experiments/b2
  - caption: Beyond the papers
    chapters:
      - file: notebooks/beyond/why_lost
      - file: notebooks/beyond/frontier
      - file: notebooks/beyond/comparators
      - file: notebooks/beyond/risk_curve
      - file: notebooks/beyond/trusting_b
  - caption: Methods and checks
    chapters:
      - file: notebooks/methods
      - file: book/methods/synthesis
      - file: book/methods/measures
      - file: notebooks/audit
      - file: notebooks/reproducibility
      - file: notebooks/speed
  - caption: Guide
    chapters:
      - file: book/guide/commands
      - file: book/guide/own-data
      - file: book/guide/study-file
      - file: book/guide/safety
      - file: book/guide/adding-a-paper
      - file: book/guide/offline
      - file: book/guide/cluster
      - file: book/guide/contributing
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/citing
