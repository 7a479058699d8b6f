"""Arithmetic and conditions on a study's variables. They are walked as data, and never run."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from replication.errors import suggestion
from replication.study.fields import Fault

LONGEST = 500
FUNCTIONS: dict[str, np.ufunc] = {"log": np.log, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}
FUNCTIONS |= {"floor": np.floor, "min": np.minimum, "max": np.maximum}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
ALLOWED = (
    "may hold only variables, numbers, quoted codes, + - * / // **, comparisons, and, or, not, "
    f"and the functions {', '.join(FUNCTIONS)}. Put a name that has spaces between backticks."
)

Values = Mapping[str, np.ndarray]


class Expression:
    """Call it with an array for each of its `names`."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise Fault(f"is over {LONGEST} characters long.")
        quoted = re.findall(r"`([^`]+)`", text)
        self._quoted = {f"_{place}_": name for place, name in enumerate(quoted)}
        stand_ins = iter(self._quoted)
        try:
            plain = re.sub(r"`[^`]+`", lambda _: f" {next(stand_ins)} ", text)
            tree = ast.parse(" ".join(plain.splitlines()).strip(), mode="eval").body
        except (SyntaxError, ValueError):
            raise Fault(ALLOWED) from None
        self.names: list[str] = []
        self.is_condition = isinstance(tree, ast.Compare | ast.BoolOp) or isinstance(
            getattr(tree, "op", None), ast.Not
        )
        self._value = self._walk(tree)

    def __call__(self, values: Values) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self._value(values)

    def _walk(self, node: ast.expr) -> Callable[[Values], Any]:
        function: Any = OPERATORS.get(type(getattr(node, "op", None)))
        match node:
            case ast.Name(id=written):
                name = self._quoted.get(written, written)
                self.names += [name] * (name not in self.names)
                return lambda values: values[name]
            case ast.Constant(value=str(code)):
                return lambda _: code
            case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
                return lambda _: float(number)
            case ast.UnaryOp() if function:
                parts = [node.operand]
            case ast.BinOp() if function:
                parts = [node.left, node.right]
            case ast.BoolOp() if function:
                parts = node.values
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in OPERATORS:
                function, parts = OPERATORS[type(op)], [node.left, right]
            case ast.Compare(ops=[first, *rest], comparators=[middle, *others]) if rest:
                pair = ast.Compare(node.left, [first], [middle]), ast.Compare(middle, rest, others)
                function, parts = np.logical_and, list(pair)
            case ast.Call(func=ast.Name(id=called), keywords=[]) if (
                called in FUNCTIONS and len(node.args) == FUNCTIONS[called].nin
            ):
                function, parts = FUNCTIONS[called], node.args
            case _:
                raise Fault(ALLOWED)
        each = [self._walk(part) for part in parts]
        if isinstance(node, ast.BinOp):  # So that true + true is 2.
            return lambda values: function(*(1.0 * part(values) for part in each))
        if len(each) == 1:
            return lambda values: function(each[0](values))
        return lambda values: reduce(function, [part(values) for part in each])


expression = lru_cache(maxsize=1000)(Expression)


def on_variables(text: str, known: list[str]) -> Expression:
    """An expression that uses some of the `known` variables, and nothing else."""
    parsed = expression(text)
    for name in parsed.names:
        if name not in known:
            raise Fault(f"uses {name!r}, which is not a variable. {suggestion(name, known)}")
    if not parsed.names:
        raise Fault("uses no variable.")
    return parsed
