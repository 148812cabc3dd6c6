"""Source code and tables, as Markdown."""

import inspect
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from IPython.display import Markdown


def show_source(*objects: Any) -> Markdown:
    """The code that really runs, for any function, method or class."""
    code = "\n".join(textwrap.dedent(inspect.getsource(item)) for item in objects)
    code = re.sub(r"  # type: ignore.*", "", code)
    return Markdown(f"```python\n{code}```")


def table(header: Sequence[str], rows: Mapping[str, Sequence[Any]], digits: int = 2) -> Markdown:
    """A table with one row for each key of `rows`."""
    lines = [list(header), [":--", *["--:"] * (len(header) - 1)]]
    for name, values in rows.items():
        lines.append([name, *(v if isinstance(v, str) else f"{v:,.{digits}f}" for v in values)])
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))
