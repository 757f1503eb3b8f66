"""Writes a model file whole or not at all, and over another only when told to."""

from pathlib import Path


def claim(output: Path, force: bool) -> None:
    """Call it before the work, so that a wrong path costs no time."""
    if output.is_dir():
        raise ValueError(
            f"{output} is a folder: name a file, such as {output / 'model.onnx'}"
        )
    if output.exists() and not force:
        raise ValueError(
            f"{output} exists, and trained models may depend on it: give --force to replace it"
        )
    output.parent.mkdir(parents=True, exist_ok=True)


def write(output: Path, content: bytes) -> None:
    staged = output.with_name(f".{output.name}.part")
    try:
        staged.write_bytes(content)
        staged.replace(output)
    finally:
        staged.unlink(missing_ok=True)
