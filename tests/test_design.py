import ast

from replication.cache import PACKAGE, STEPS


def test_each_step_imports_only_from_earlier_ones():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        step = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            ours = isinstance(node, ast.ImportFrom) and node.module.startswith("replication.")
            if ours and STEPS.index(node.module.split(".")[1]) > (*STEPS, "__main__").index(step):
                backwards.append((path.name, node.module))
    assert backwards == []
