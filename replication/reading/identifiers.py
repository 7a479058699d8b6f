"""Tell identifiers from variables, since a synthesiser would copy them into its release."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd

from replication.study.fields import Code

RECORDS_EXAMINED = 50_000
FEWEST_TO_JUDGE = 20

OWNER = (
    "person|pers|p|household|hh|h|family|respondent|record|case|row|patient|customer|user|unique"
)
PERSONAL = re.compile(
    rf"({OWNER})?(id|identifier|serial|serialno|uuid)|(person|record|case|serial)(no|num|number)"
    rf"|({OWNER}|first|last|full|given|middle|sur|fore)?name|nombres?|apellidos?|nom|prenom"
    r"|(email|home)?address|email|(tele)?phone(no|number)?|ssn|nino|dni|passport(no|number)?"
    r"|nhs(no|number)|unnamed0"
)
AGE = re.compile(r"\b(agep?|edad|alter|idade|eta|leeftijd)\b")
MONEY = re.compile(r"income|\binc\b|wage|salar|\bearn|\bpay|price|wealth|ingreso|revenu|einkommen")


def is_identifier(column: pd.Series, labelled: Collection[Code] = ()) -> bool:
    """Judge by the name and by how seldom values repeat. Labelled codes are categories."""
    values = column.dropna().iloc[:RECORDS_EXAMINED]
    count, different = len(values), values[~values.isin(labelled)].nunique()
    name = words(str(column.name))
    if PERSONAL.fullmatch(name.replace(" ", "")) and different > min(10, count / 2):
        return True
    if count < FEWEST_TO_JUDGE or different <= 0.8 * count:
        return False
    if isinstance(column.dtype, pd.CategoricalDtype) or "id" in name.split():
        return True
    if (values % 1).any() or AGE.search(name) or MONEY.search(name):
        return False
    # Whole numbers that were handed out, not measured: too close to avoid ties by chance,
    # or all large and alike.
    ties_by_chance = count**2 / (2 * (np.ptp(values) + 1))
    alike = values.min() > max(10_000, 5 * np.ptp(values)) or values.min() >= 1e8
    handed_out = count - different < 0.05 * ties_by_chance and ties_by_chance >= 10
    return bool(handed_out or (alike and different == count))


def words(name: str) -> str:
    """A column's name as plain lower-case words: `RegiónID` gives `region id`."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", plain)).lower()
