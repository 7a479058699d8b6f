"""How a notebook is written: one surface, statistics in view, and wording apart from them."""

import ast
from collections import Counter

import jupytext
import pytest
from jinja2 import nodes

import replication
from replication.chapters.prose import TEMPLATES
from replication.chapters.store import SOURCES

NOTEBOOKS = {
    path.stem: [cell for cell in jupytext.read(path).cells if cell.cell_type == "code"]
    for path in sorted((SOURCES / "notebooks").rglob("*.py"))
}
DISPLAYS = {"say", "figure", "table", "verdict", "describe", "tables"}
DISPLAYS |= {"show", "narrate", "retention", "scores", "brief"}
COMPUTING = (
    ast.BinOp,
    ast.BoolOp,
    ast.Compare,
    ast.IfExp,
    ast.comprehension,
    ast.Lambda,
    ast.NamedExpr,
)
ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow)


def tags(cell):
    return set(cell.metadata.get("tags", []))


def faults_of_narrative(source):
    """Anything but a call that displays, perhaps in a plain `if` or `for`."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            called = ast.unparse(node.value.func) if isinstance(node.value, ast.Call) else ""
            if called.rpartition(".")[2] not in DISPLAYS:
                yield ast.unparse(node)
        elif (
            isinstance(node, ast.stmt | ast.JoinedStr) and not isinstance(node, ast.If | ast.For)
        ) or isinstance(node, COMPUTING):
            yield ast.unparse(node)


def faults_of_templates(source):
    """A template may choose between words, but not do sums or hold a threshold."""
    strings = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    for template in (text for text in strings if isinstance(text, str)):
        if "{{" not in template and "{%" not in template:
            continue
        tree = TEMPLATES.parse(template)
        # Joining with ~ would escape a label for HTML, and not for Markdown.
        yield from map(repr, tree.find_all((*ARITHMETIC, nodes.Concat)))
        for operand in tree.find_all(nodes.Operand):
            counting = getattr(operand.expr, "value", None) in (0, 1)
            if operand.op in {"lt", "lteq", "gt", "gteq"} and not counting:
                yield repr(operand)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_narrative_cell_only_displays(name):
    narrative = [cell.source for cell in NOTEBOOKS[name] if "narrative" in tags(cell)]
    assert [fault for source in narrative for fault in faults_of_narrative(source)] == []
    assert [fault for cell in NOTEBOOKS[name] for fault in faults_of_templates(cell.source)] == []


@pytest.mark.parametrize(
    "source",
    [
        "holds = bias < 0.02",
        "say('{{ holds }}', holds=bias < 0.02)",
        "say(f'{bias}')",
        "chapter.results.conclude('Claim', holds, '')",
        "say('{% if bias < 0.02 %}Alike.{% endif %}', bias=bias)",
        "say('{{ better - worse }}', **counts)",
    ],
)
def test_a_rule_in_a_narrative_cell_is_noticed(source):
    assert [*faults_of_narrative(source), *faults_of_templates(source)]


def test_notebooks_import_at_most_40_names_from_the_top_level_alone():
    trees = [ast.parse(cell.source) for cells in NOTEBOOKS.values() for cell in cells]
    imported = {
        f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    ours = {name.partition(".")[2] for name in imported if name.startswith("replication")}
    assert ours <= set(replication.__all__)
    assert len(ours) <= 40


def test_at_least_half_of_the_code_is_visible_on_the_page():
    lines = Counter()
    for cell in (cell for cells in NOTEBOOKS.values() for cell in cells):
        visible = not tags(cell) & {"narrative", "hide-input", "parameters"}
        lines[visible] += sum(bool(line.strip()) for line in cell.source.splitlines())
    assert lines[True] >= lines[False]
