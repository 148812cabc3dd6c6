"""The `sbi-course` command, which lays out the notebooks for someone who installed the package."""

import argparse
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOKS = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent


def lay_out(target: Path, folders: list[str]) -> None:
    """Copy each notebook that is missing from `target`, and touch none that is there."""
    added = 0
    for source in sorted(
        path for folder in folders for path in (NOTEBOOKS / folder).glob("*.ipynb")
    ):
        name = source.relative_to(NOTEBOOKS)
        copy = target / name
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            partial = copy.with_suffix(".part")  # so that an interruption leaves no half notebook
            partial.write_bytes(source.read_bytes())
            partial.rename(copy)
            added += 1
        elif copy.read_bytes() != source.read_bytes():
            print(f"Kept your {name.as_posix()}, which differs from the course's.")
    print(f"Added {added} notebooks. Next: run `jupyter lab` in that folder.")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="sbi-course", description="A course on simulation-based inference."
    )
    init = parser.add_subparsers(required=True, dest="command").add_parser(
        "init", help="copy the notebooks into a folder"
    )
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--no-solutions", action="store_true", help="make a hand-out")
    args = parser.parse_args(arguments)
    try:
        lay_out(
            args.folder, ["lectures", "exercises", *([] if args.no_solutions else ["solutions"])]
        )
    except OSError as error:
        parser.exit(1, f"Cannot write the notebooks: {error}\n")
