"""The problems that ship with the package."""

from pathlib import Path


def bundled() -> dict[str, Path]:
    """Their files, by name: inside the package when it is installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "bundled" if (package / "bundled").is_dir() else package.parent / "problems"
    files = [*folder.glob("*.toml"), *folder.glob("*.py")]
    return {path.stem: path for path in sorted(files, key=lambda path: (len(path.stem), path.stem))}
