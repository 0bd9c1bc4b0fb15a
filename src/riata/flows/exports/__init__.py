"""Dataprep exports, of every layout, as flows."""

from pathlib import Path

from riata.flows.exports.archive import read_export
from riata.flows.exports.findings import Finding
from riata.flows.exports.importer import Imported, import_package

__all__ = ["Finding", "Imported", "import_export"]


def import_export(export: Path) -> Imported:
    """The flow in a `.zip`, `.json` or `.json5` export, and what needs attention in it."""
    return import_package(read_export(export))
