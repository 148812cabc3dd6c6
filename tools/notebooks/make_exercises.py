"""Generate exercises/ from solutions/, without ever overwriting a student's work.

In a solution, what lies between `### BEGIN SOLUTION` and `### END SOLUTION` is replaced by a
stub, or by that block's `### BUG:` lines if it has any. Cells tagged `solution-only` are dropped.
"""

import argparse
import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any

import nbformat

BLOCK = re.compile(
    r"^( *)(?:<!-- )?### BEGIN SOLUTION.*?\n(.*?)### END SOLUTION(?: -->)?", re.M | re.S
)


def blank(cell: Any) -> str:
    def stub(block: re.Match[str]) -> str:
        if cell.cell_type == "markdown":
            return "*Write your answer here.*"
        bugs = ["".join(parts) for parts in re.findall(r"^( *)### BUG: (.*)", block[2], re.M)]
        return "\n".join(bugs) or block[1] + (
            "raise NotImplementedError  # replace this line" if block[1] else "# Your code here"
        )

    source = BLOCK.sub(stub, cell.source)
    if re.search(r"#\s*((BEGIN|END)\s+SOLUTION|BUG:)", source, re.I):
        raise ValueError(
            f"A marker is unmatched or misspelt, and would leak an answer:\n{cell.source}"
        )
    return source


def digest(notebook: Any) -> str:
    """Of what a person can type. Running a notebook does not change it."""
    return hashlib.sha256(
        json.dumps([cell.source for cell in notebook.cells if cell.source]).encode()
    ).hexdigest()


def exercise(solution: Path) -> Any:
    notebook = nbformat.read(solution, 4)
    notebook.cells = [
        c for c in notebook.cells if "solution-only" not in c.metadata.get("tags", [])
    ]
    for cell in notebook.cells:
        cell.source = blank(cell)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    notebook.metadata.generated = digest(notebook)
    return notebook


def generate(root: Path, check: bool) -> list[str]:
    """Write the exercises, or only compare them, and return what is wrong."""
    problems = []
    for solution in sorted((root / "solutions").glob("*.ipynb")):
        path, new = root / "exercises" / solution.name, exercise(solution)
        old = nbformat.read(path, 4) if path.exists() else None
        if old == new:
            continue
        if check:
            problems.append(
                f"exercises/{path.name} is out of date: run tools/notebooks/make_exercises.py"
            )
        elif old is not None and old.metadata.get("generated") != digest(old):
            problems.append(
                f"exercises/{path.name} is edited, and was kept. Move it to regenerate it."
            )
        else:
            path.parent.mkdir(exist_ok=True)
            nbformat.write(new, path)
    return problems


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    sys.exit("\n".join(generate(Path(__file__).parents[2], parser.parse_args().check)) or 0)
