"""Reading a script before it is run, to refuse at once one that would evolve as it is imported."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from niche_tui.common.errors import InputError

ALGORITHM = re.compile(r"ea[A-Z]\w+|harm")  # DEAP's, which are whole runs
OPERATORS = {"mate", "mutate", "crossover", "varAnd", "varOr"}  # a run, when they are called in a loop
LOOPS = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp)


def checked_script(path: Path, text: bytes) -> CodeType:
    try:
        tree = ast.parse(text, str(path))
        code = compile(tree, str(path), "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = f", line {error.lineno}," if isinstance(error, SyntaxError) and error.lineno else ""
        raise InputError(f"{path.name}{line} is not valid Python: {getattr(error, 'msg', error)}.") from None
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    for statement in tree.body:
        if _evolves(statement, functions, in_loop=False, seen=set()):
            raise InputError(
                f"{path.name}, line {statement.lineno}, runs an evolution as soon as the file is imported. "
                'Indent that part, and what depends on it, under `if __name__ == "__main__":`.'
            )
    return code


def makes_toolbox(path: str) -> bool:
    try:
        return re.search(rb"\bToolbox\(", Path(path).read_bytes()) is not None
    except OSError:
        return False


def _evolves(node: ast.AST, functions: dict[str, ast.FunctionDef], in_loop: bool, seen: set[tuple[str, bool]]) -> bool:
    """Whether running this would, following calls to the script's own functions."""
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        if ALGORITHM.fullmatch(name) or (in_loop and name in OPERATORS):
            return True
        if isinstance(node.func, ast.Name) and name in functions and (name, in_loop) not in seen:
            seen.add((name, in_loop))
            if any(_evolves(statement, functions, in_loop, seen) for statement in functions[name].body):
                return True
    return any(_evolves(part, functions, in_loop or isinstance(node, LOOPS), seen) for part in _run_parts(node))


def _run_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Those that run when it does, in a file that is imported."""
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        yield from node.orelse
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        yield from ast.iter_child_nodes(node)
