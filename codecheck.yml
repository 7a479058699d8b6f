---
# For a codechecker: run `make book`, then `.venv/bin/replication verify`. That compares each table
# below with book/recorded/standin: numbers to 0.005 plus 0.1%, ratings and other words exactly.
# Each row and figure says whether its data are real or simulated. The project has not been codechecked.
version: https://codecheck.org.uk/spec/config/1.0/
paper:
  title: What is synthetic census data good for? Two studies, replicated as a Jupyter Book
  authors:
    - name: The contributors to this project
manifest:
  - file: _build/results/ratings.csv
    comment: Severity, ROE and CIO of each exhibit (2020 paper, Tables 3 and 4)
  - file: _build/results/open_headlines.csv
    comment: The open papers' findings that hold under each method, on real records
  - file: _build/results/reproduced.csv
    comment: The nine open papers' printed figures, beside ours
  - file: _build/results/papers.csv
    comment: Each paper's rating and scores (2020 paper, Tables 2 and 5)
  - file: _build/results/releases.csv
    comment: Scores of each single release (2020 paper, Tables 8 and 9)
  - file: _build/results/findings.csv
    comment: Each finding's contrast and fate
  - file: _build/results/thresholds.csv
    comment: The tally of ratings under other thresholds
  - file: _build/results/experiment_a.csv
    comment: Experiment A (2023 paper, Appendix B)
  - file: _build/results/experiment_b.csv
    comment: Experiment B (2023 paper, Appendices C and D)
  - file: _build/results/experiment_b2.csv
    comment: Experiment B2, which the 2023 paper does not report
  - file: _build/results/conclusions.csv
    comment: Whether each chapter's claim holds
  - file: _build/results/audit.csv
    comment: Both papers' printed figures, recomputed
  - file: _build/results/why_lost.csv
    comment: Findings kept as each setting changes
  - file: _build/results/why_lost_mechanism.csv
    comment: Which findings pruning harms
  - file: _build/results/coverage.csv
    comment: Coverage of Reiter's and Raab's intervals
  - file: _build/results/frontier.csv
    comment: Accuracy and risk against a holdout, for every method
  - file: _build/results/comparators.csv
    comment: Ratings and findings kept, for every method
  - file: _build/results/prediction.csv
    comment: Whether a score predicts severity
  - file: _build/results/risk_curve.csv
    comment: The closed-form risk beside simulation
  - file: _build/results/sample_equivalence.csv
    comment: The samples that match each release
  - file: _build/results/experiment_a_by_method.csv
    comment: Experiment A under other synthesisers
  - file: _build/results/source_samples.csv
    comment: Experiment B's bias over several source samples
  - file: _build/results/chosen_fractions.csv
    comment: The sampling fraction that an owner would choose
  - file: _build/results/figures/summary-severity-grid.png
    comment: Papers by methods
  - file: _build/results/figures/methods-figure1.png
    comment: 2020 paper, Figure 1
  - file: _build/results/figures/methods-figure2.png
    comment: 2020 paper, Figure 2
  - file: _build/results/figures/a-ru-map.png
    comment: 2023 paper, Figure 3
  - file: _build/results/figures/a-mae.png
    comment: 2023 paper, Figure 4
  - file: _build/results/figures/b-curves.png
    comment: 2023 paper, Figure 5
  - file: _build/results/figures/b-ru-map.png
    comment: 2023 paper, Figure 6
