"""A study file's tables and models as exhibits, with the user's findings if there are any."""

import pandas as pd

from replication.errors import InputError
from replication.estimation.study_formulas import Written, model_of
from replication.estimation.study_tables import mean_column, table_of
from replication.rating.findings import STUDY_FILE, Exhibit, Finding, Group, RowGap, Terms
from replication.study import Study
from replication.study.analyses import ModelSpec, TableSpec
from replication.study.fields import Code
from replication.study.formulas import Factor


def study_exhibits(original: pd.DataFrame, study: Study) -> list[Exhibit]:
    tables = [_table(spec, original, study) for spec in study.tables]
    return tables + [_model(spec, original, study) for spec in study.models]


def _table(spec: TableSpec, original: pd.DataFrame, study: Study) -> Exhibit:
    def rows(codes: tuple[tuple[Code, ...], ...]) -> Group:
        names = [", ".join(map(study.label, spec.rows, row)) for row in codes]
        return Group(f"“{' or '.join(names)}”", [row if len(row) > 1 else row[0] for row in codes])

    findings = []
    for stated in spec.findings:
        names = " or ".join(study.label(spec.column, code) for code in stated.columns)
        columns = Group(f"“{study.title_of(spec.column)}: {names}”", stated.columns)
        if spec.mean:
            columns = Group(f"“{mean_column(spec, study)}”", [mean_column(spec, study)])
        higher = rows(stated.higher)
        lower = rows(stated.lower) if stated.lower else Group("everyone else", higher.codes, True)
        gap = RowGap(columns, higher, lower)
        findings.append(Finding(stated.sentence, gap, stated.role, STUDY_FILE))
    return Exhibit(spec.name, study.describe(spec), table_of(spec, original, study), findings)


def _model(spec: ModelSpec, original: pd.DataFrame, study: Study) -> Exhibit:
    formula = model_of(spec, original, study)
    if isinstance(formula, Written):
        names, skipped = formula.columns, formula.skipped
    else:
        names = {frozenset([(Factor((t.variable,)), t.level)]): t.name for t in formula.terms}
        skipped = [term.name for term in formula.terms if not term.applicable]
    findings = []
    for stated in spec.findings:
        name = names.get(frozenset(stated.column))
        if name is None:
            raise InputError(
                f"The model {spec.name!r} has no coefficient for the finding {stated.sentence!r}: "
                f"that level of {stated.predictor or stated.term!r} is its reference, or has no "
                "records. State the finding about another level."
            )
        contrast = Terms(name, {name: stated.sign})
        findings.append(Finding(stated.sentence, contrast, stated.role, STUDY_FILE))
    return Exhibit(spec.name, study.describe(spec), formula, findings, not_applicable=skipped)
