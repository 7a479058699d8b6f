import ast

from replication.cache import PACKAGE


def test_no_kernel_uses_a_name_from_another_of_our_files():
    """Numba would go on running its cached copy after that other file had changed."""
    kernels, borrowed = 0, []
    for path in PACKAGE.rglob("*.py"):
        module = ast.parse(path.read_text(encoding="utf-8")).body
        imported = {
            alias.asname or alias.name
            for node in module
            if isinstance(node, ast.ImportFrom) and node.module.startswith("replication")
            for alias in node.names
        }
        for function in module:
            decorators = map(ast.unparse, getattr(function, "decorator_list", ()))
            if any(decorator.startswith(("kernel", "njit")) for decorator in decorators):
                kernels += 1
                nodes = [node for line in function.body for node in ast.walk(line)]
                borrowed += imported & {node.id for node in nodes if isinstance(node, ast.Name)}
    assert kernels > 0
    assert borrowed == []
