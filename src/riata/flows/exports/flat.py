"""Exports before 6.8 are dumps of database tables. This joins them into the nested layout."""

from collections import defaultdict
from typing import Any

import msgspec

from riata.flows.exports.limits import Budget

Row = dict[str, Any]


class _Tables:
    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._groups: dict[tuple[str, str], dict[str, list[Row]]] = {}

    def rows(self, table: str) -> list[Row]:
        """A table without its deleted and repeated rows."""
        rows = msgspec.convert({table: self._data.get(table, [])}, dict[str, list[Row]])[table]
        unique = {str(row.get("id", row)): row for row in rows if "deleted_at" not in row}
        return list(unique.values())

    def where(self, table: str, key: str, value: Any) -> list[Row]:
        if (table, key) not in self._groups:
            groups = self._groups[table, key] = defaultdict(list)
            for row in self.rows(table):
                # Releases differ in how they capitalise a foreign key.
                folded = {name.lower(): item for name, item in row.items()}
                groups[str(folded.get(key.lower()))].append(row)
        return [] if value is None else self._groups[table, key].get(str(value), [])

    def one(self, table: str, key: str, value: Any) -> Row | None:
        return next(iter(self.where(table, key, value)), None)


def nest(data: dict[str, Any]) -> Row:
    tables = _Tables(data)
    flows = [_flow(tables, row) for row in tables.rows("flows")]
    if flows:  # these belong to no one flow, and import looks them up across all
        flows[0]["recipes"] = _scripts(tables)
        flows[0]["datasources"] = [_datasource(tables, row) for row in tables.rows("datasources")]
        flows[0]["references"] = tables.rows("referenceinfos")
    return {
        "flows": flows,
        "connections": tables.rows("connections"),
        "artifacts": tables.rows("artifacts"),
        "macros": [_macro(tables, row) for row in tables.rows("macros")],
    }


def _flow(tables: _Tables, flow: Row) -> Row:
    def own(table: str) -> list[Row]:
        return tables.where(table, "flowId", flow.get("id"))

    outputs = [
        _output(tables, output)
        for node in own("flownodes")
        for output in tables.where("outputobjects", "flowNodeId", node.get("id"))
    ]
    overrides = own("flowrunparameteroverrides") or flow.get("flowRunParameterOverrides", [])
    return {
        **flow,
        "flownodes": own("flownodes"),
        "flowedges": own("flowedges"),
        "outputobjects": outputs,
        "runparameters": _parameters(tables, "flowId", flow),
        "flowrunparameteroverrides": overrides,
        "webhookflowtasks": own("webhookflowtasks"),
    }


def _scripts(tables: _Tables) -> list[Row]:
    scripts = tables.rows("editablescripts")
    edits = [script.get("currentEditId") for script in scripts]
    links = [tables.where("editsscriptlines", "editId", edit) for edit in edits]
    Budget().spend(steps=sum(map(len, links)))
    return [
        {**script, "steps": _lines(tables, own)} for script, own in zip(scripts, links, strict=True)
    ]


def _macro(tables: _Tables, macro: Row) -> Row:
    links = tables.where("macrosscriptlines", "macroId", macro.get("id"))
    return {"scriptlines": _lines(tables, links), **macro}


class _Link(msgspec.Struct, frozen=True, rename="camel"):
    index: int
    scriptline_id: int
    port_id: int | None = None


def _lines(tables: _Tables, rows: list[Row]) -> list[Row]:
    links = dict.fromkeys(msgspec.convert(rows, list[_Link], strict=False))
    return [
        # A line that is absent becomes a step without a task, which cannot be run.
        {**(tables.one("scriptlines", "id", link.scriptline_id) or {}), "portId": link.port_id}
        for link in sorted(links, key=lambda link: link.index)
    ]


def _datasource(tables: _Tables, source: Row) -> Row:
    return {
        **source,
        "storageLocation": tables.one("storagelocations", "id", source.get("storageLocationId")),
        "relationalsource": tables.one("relationalsources", "datasourceId", source.get("id")),
        "convertedSource": tables.one("convertedsources", "datasourceId", source.get("id")),
        "runParameters": _parameters(tables, "datasourceId", source),
    }


def _output(tables: _Tables, output: Row) -> Row:
    def own(table: str) -> list[Row]:
        return tables.where(table, "outputObjectId", output.get("id"))

    def with_parameters(table: str, key: str) -> list[Row]:
        return [{**row, "runParameters": _parameters(tables, key, row)} for row in own(table)]

    return {
        **output,
        "writesettings": with_parameters("writesettings", "writeSettingId"),
        "publications": with_parameters("publications", "publicationId"),
        "outputobjectdataflowoptions": own("outputobjectdataflowoptions"),
        "outputobjectsparkoptions": own("outputobjectsparkoptions"),
    }


def _parameters(tables: _Tables, key: str, owner: Row) -> list[Row]:
    return [
        {
            **row,
            "runParameterEdit": tables.one(
                "runparameteredits", "id", row.get("runParameterEditId")
            ),
        }
        for row in tables.where("runparameters", key, owner.get("id"))
    ]
