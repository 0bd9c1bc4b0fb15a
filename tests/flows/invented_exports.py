"""Builds Dataprep exports for tests, in each layout.

    export = Export("Shop")
    orders = export.csv("orders.csv", {"id": "Integer", "qty": "Integer"})
    export.recipe("big", orders, task("Delete", row=call("LessThan", lhs=col("qty"), rhs=10)))
    path = export.write(tmp_path, "json5")

Python values stand for constants and lists for arrays, wherever a node is expected.
"""

import itertools
import json
import re
import zipfile

LAYOUTS = ("json", "json5", "zip", "zip-json5", "flat", "zip-flat")

_CONSTANTS = {bool: "Bool", int: "Integer", float: "Float", str: "String"}


def node(value):
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {"kind": "array", "type": "Array", "value": [node(item) for item in value]}
    return {"kind": "constant", "type": _CONSTANTS[type(value)], "value": value}


def col(name, relation=None, named=None):
    column = {"kind": "column", "type": "Column", "value": name, "relation": relation}
    return {**column, "as": [named]} if named else column


def col_range(first, last):
    return {"kind": "column", "type": "ColumnRange", "value": [first, last]}


def wildcard():
    return {"kind": "column", "type": "Wildcard", "value": "*"}


def pattern(source):
    return {"kind": "constant", "type": "Pattern", "value": source}


def word(value):
    return {"kind": "bundle", "type": "Bundle", "value": value}


def variable(name):
    return {"kind": "variable", "type": "Variable", "value": name}


def table(name):
    return {"kind": "table", "type": "Table", "value": name}


def matrix(*rows):
    return {"kind": "matrix", "type": "Matrix", "value": [node(row) for row in rows]}


def record(**fields):
    return {"kind": "map", "type": "Map", "value": _nodes(fields)}


def call(name, /, **arguments):
    return {"kind": "func", "type": name, "annotations": {}, "parameters": _nodes(arguments)}


def task(kind, /, *, records=None, table_data=None, **parameters):
    """A step. Write `as_` and `with_` for Python's keywords. `records` maps columns to types."""
    types = {name: {"type": _type_parts(kind)} for name, kind in (records or {}).items()}
    annotations = {"outputColumnAnnotations": types} if types else {}
    body = {"kind": "task", "type": kind, "parameters": _nodes(parameters)}
    return {"task": {**body, "annotations": annotations}, "tableData": table_data, "portId": None}


def load(location, name="main", format=None, **more):
    step = task("Load", location=location, format=format or call("FormatBlob"), **more)
    step["task"]["outputName"] = name
    return step


def disabled(step):
    comment = task("Comment", comment="a disabled step")
    comment["task"]["annotations"] = {"disabled": True, "task": step["task"]}
    return comment


def parameter(key, default, *indices, kind="path"):
    edit = {
        "overrideKey": key,
        "value": default if isinstance(default, dict) else {"variable": {"value": default}},
        "insertionIndices": [{"index": index, "order": 0} for index in indices],
    }
    return {"type": kind, "runParameterEdit": edit}


def csv_parsing(columns, delimiter=","):
    """The steps that Dataprep makes for a quoted file with a header."""
    pieces = [f"column{number + 2}" for number in range(len(columns))]
    first, on, everything = col("column1"), word("on"), {"col": [wildcard()], "global_": True}
    return [
        task("SplitRows", col=first, on="\n", quote='"', quoteEscapeChar='"'),
        task(
            "Split", col=first, type=on, on=delimiter, limit=len(pieces) - 1, quote='"', as_=pieces
        ),
        task("Replace", type=on, on='""', with_='"', **everything),
        task(
            "Replace",
            type=on,
            on=pattern('{start}"|"{end}'),
            with_="",
            records=dict(zip(pieces, columns.values(), strict=True)),
            **everything,
        ),
        task("Header", sanitize=False, as_=list(columns), records=columns),
    ]


class Export:
    """Its methods add to the flow that was begun last. The first is the one asked for."""

    def __init__(self, name="Invented flow"):
        self._ids = itertools.count(101)
        self.flows = []
        self.connections = []
        self.macros = []
        self.artifacts = {}
        self.begin_flow(name)

    def begin_flow(self, name):
        lists = (
            "flownodes flowedges recipes datasources outputobjects runparameters notes references "
            "flowrunparameteroverrides webhookflowtasks flowgraphvertices"
        )
        self.flow = self._row(name=name, description=None, **{key: [] for key in lists.split()})
        self.flows.append(self.flow)

    def csv(self, name, columns, **source):
        return self.dataset(name, *csv_parsing(columns), **source)

    def dataset(self, name, *parsing, uri=None, first=None, **source):
        """A file with these parsing steps, as a node id. `first` replaces the usual Load."""
        number = self._node(name, [first or load("id://1"), *parsing], wrangled=False)
        source["runParameters"] = self._with_ids(source.get("runParameters", []))
        storage = self._row(fullUri=uri or f"gs://example-bucket/in/{name}", type="gs")
        source = {"storageLocation": storage, **source}
        script = self.flow["recipes"][-1]["id"]
        self.flow["datasources"].append(self._row(parsingScriptId=script, **source))
        return number

    def table(self, name, columns, **source):
        types = [_type_parts(kind) for kind in columns.values()]
        layout = call("FormatBigQuery", columnNames=list(columns), columnTypes=types)
        relational = self._row(relationalPath=["example-project", "shop"], tableName=name)
        return self.dataset(
            name,
            first=load("id://1", format=layout),
            storageLocation=self._row(fullUri='{"protocol":"bigquery"}', type="bigquery"),
            **{"relationalsource": relational, **source},
        )

    def recipe(self, name, source, *steps, ports=None, **script):
        """A recipe, as a node id. `ports` maps port numbers to the nodes of side tables."""
        number = self._node(name, [load("portId://null"), *steps], wrangled=True, **script)
        for port, upstream in {None: source, **(ports or {})}.items():
            if upstream is not None:
                self.connect(upstream, number, port)
        return number

    def connect(self, upstream, downstream, port=None):
        edge = self._row(inFlowNodeId=upstream, outFlowNodeId=downstream, outPortId=port)
        self.flow["flowedges"].append(edge)

    def reference(self, target):
        """A node that stands for a recipe of another flow."""
        row = self._row(scriptId=None, flowNodeId=target, wrangled=True)
        self.flow["flownodes"].append(row)
        return row["id"]

    def output(self, recipe, files=(), tables=(), **fields):
        def parts(rows):
            return [
                self._row(**{**row, "runParameters": self._with_ids(row.get("runParameters", []))})
                for row in rows
            ]

        fields = {"isAdhoc": True, "execution": "dataflow", **fields}
        row = self._row(writesettings=parts(files), publications=parts(tables), **fields)
        self.flow["outputobjects"].append({**row, "flowNodeId": recipe})

    def parameter(self, key, default):
        self.flow["runparameters"] += self._with_ids([parameter(key, default)])

    def override(self, key, value):
        override = self._row(overrideKey=key, value={"variable": {"value": value}})
        self.flow["flowrunparameteroverrides"].append(override)

    def webhook(self, name, url, **fields):
        self.flow["webhookflowtasks"].append(self._row(name=name, url=url, **fields))

    def artifact(self, mapping):
        """A Standardize step's mapping, as the location to Load it from."""
        number = next(self._ids)
        lines = [json.dumps({"input": old, "output": new}) for old, new in mapping.items()]
        self.artifacts[number] = "\n".join(lines)
        return f"artifactId://{number}"

    def document(self, flat=False):
        data = {
            "flows": self.flows,
            "connections": self.connections,
            "macros": self.macros,
            "artifacts": [{"id": n, "artifactStorageId": n + 9000} for n in self.artifacts],
        }
        metadata = {"trifactaVersion": "9.1.0", "primaryFlowIds": [self.flows[0]["id"]]}
        data = json.loads(json.dumps(data))
        if flat:
            return {"metadata": metadata, "data": _flatten(data)}
        return {"type": "flow", "kind": "artifact", "metadata": metadata, "data": data}

    def write(self, directory, layout="zip-json5"):
        text = json.dumps(self.document(flat="flat" in layout), indent=1, ensure_ascii=False)
        name = "flow_invented.json"
        if "json5" in layout:
            text = re.sub(r'(?m)^( *)"([A-Za-z_]\w*)":', r"\1\2:", text)
            text, name = re.sub(r"\n( *[}\]])", r",\n\1", text), name + "5"
        if not layout.startswith("zip"):
            (directory / name).write_text(text, encoding="utf-8")
            return directory / name
        with zipfile.ZipFile(directory / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, text)
            for number, content in self.artifacts.items():
                archive.writestr(f"artifact_{number + 9000}.data", content)
        return directory / "export.zip"

    def _row(self, **fields):
        return {"id": next(self._ids), **fields}

    def _with_ids(self, rows):
        return [self._row(**row) for row in rows]

    def _node(self, name, steps, wrangled, **script):
        self.flow["recipes"].append(self._row(name=name, steps=self._with_ids(steps), **script))
        row = self._row(scriptId=self.flow["recipes"][-1]["id"], wrangled=wrangled)
        self.flow["flownodes"].append(row)
        return row["id"]


def _nodes(parameters):
    return {name.removesuffix("_"): node(value) for name, value in parameters.items()}


def _type_parts(name):
    kind, _, layout = name.partition(" ")
    return [kind, "yy-mm-dd", layout] if layout else [kind]


def _flatten(data):
    """The nested layout as the database tables that old releases dumped."""
    tables = {"scriptlines": [], **data}

    def move(owner, key, name, foreign_key):
        rows = owner.pop(key, None) or []
        rows = rows if isinstance(rows, list) else [rows]
        rows = [{**row, foreign_key: owner["id"]} for row in rows]
        tables.setdefault(name, []).extend(rows)
        return rows

    def move_parameters(owner, key, foreign_key):
        for row in move(owner, key, "runparameters", foreign_key):
            edit = {**row.pop("runParameterEdit"), "id": row["id"]}
            tables.setdefault("runparameteredits", []).append(edit)
            row["runParameterEditId"] = row["id"]

    for flow in data["flows"]:
        for key in ("flownodes", "flowedges", "flowrunparameteroverrides", "webhookflowtasks"):
            move(flow, key, key, "flowId")
        move(flow, "references", "referenceinfos", "flowId")
        move_parameters(flow, "runparameters", "flowId")
        for script in move(flow, "recipes", "editablescripts", "flowId"):
            script["currentEditId"] = script["id"]
            for index, line in reversed(list(enumerate(script.pop("steps")))):
                link = {"editId": script["id"], "scriptlineId": line["id"], "index": index}
                tables.setdefault("editsscriptlines", []).extend([link, link])
                tables["scriptlines"].append(line)
        for source in move(flow, "datasources", "datasources", "flowId"):
            (storage,) = move(source, "storageLocation", "storagelocations", "owner")
            source["storageLocationId"] = storage["id"]
            move(source, "relationalsource", "relationalsources", "datasourceId")
            move(source, "convertedSource", "convertedsources", "datasourceId")
            move_parameters(source, "runParameters", "datasourceId")
        for output in move(flow, "outputobjects", "outputobjects", "flowId"):
            for setting in move(output, "writesettings", "writesettings", "outputObjectId"):
                move_parameters(setting, "runParameters", "writesettingId")
            for publication in move(output, "publications", "publications", "outputObjectId"):
                move_parameters(publication, "runParameters", "publicationId")
    return tables


def shop():
    """An export with something of everything."""
    export = Export("Shop")
    orders = export.csv(
        "orders.csv",
        {"id": "Integer", "shop": "String", "qty": "Integer", "day": "Datetime dd*mm*yyyy"},
        dynamicPath="/in/.csv",
        runParameters=[parameter("month", "may", 4)],
    )
    shops = export.table("shops", {"code": "String", "town": "String"})
    clean = export.recipe(
        "clean orders",
        orders,
        task("Comment", comment="tidy up"),
        task(
            "Derive",
            type=word("single"),
            value=call("Multiply", rhs=variable("price"), lhs=col("qty")),
            as_="total",
            records={"total": "Float"},
        ),
        disabled(task("Drop", col=[col("qty")], action=word("Drop"))),
        load("portId://2", "side"),
        task(
            "Lookup",
            with_=table("side"),
            col=col("shop", "t"),
            key=col("code", "side"),
            as_=["town"],
        ),
        ports={2: shops},
        dqScriptRules=[
            {"dqMetric": {"uid": "unique"}, "parameters": _nodes({"columns": [col("id")]})}
        ],
    )
    export.parameter("price", "2.50")
    export.override("month", "june")
    file = {
        "path": "gs://example-bucket/out/.csv",
        "action": "overwrite",
        "header": True,
        "asSingleFile": True,
        "runParameters": [parameter("month", "may", 5)],
    }
    published = {"targetType": "bigquery", "path": ["example-project", "shop"], "tableName": "t"}
    export.output(clean, files=[file], tables=[{**published, "action": "truncateAndLoad"}])
    export.webhook("tell", "https://hooks.example.invalid/done", headers={"X-Key": "s3cr3t-value"})
    return export
