"""The example flow that ships with riata."""

from pathlib import Path

from riata.flows.folder import write_files

_SOURCE = Path(__file__).with_name("demo_flow")


def write_demo(directory: Path) -> None:
    paths = [path for path in _SOURCE.rglob("*") if path.is_file()]
    write_files({str(p.relative_to(_SOURCE)): p.read_text("utf-8") for p in paths}, directory)
