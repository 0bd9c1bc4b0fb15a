"""An export's nodes and edges, with a key for each node and references followed."""

from collections import Counter
from dataclasses import dataclass, field

from riata.errors import FlowError
from riata.flows.exports import schema
from riata.flows.exports.archive import EXPORT_AGAIN
from riata.flows.exports.formulas import MISSING_TABLE
from riata.flows.exports.limits import Budget
from riata.flows.exports.naming import UniqueNames, tidy
from riata.wrangle.tree import CURRENT_DATASET


@dataclass(slots=True, eq=False)
class Node:
    raw: schema.FlowNode
    script: schema.Script
    flow: schema.Flow
    is_own: bool
    """It is in a flow that was asked for, and not in one upstream."""
    is_recipe: bool
    key: str = ""
    inputs: list[tuple[int | None, "Node"]] = field(default_factory=list)
    """Each with its port, which is None for the main input."""

    @property
    def kind(self) -> str:
        return "recipe" if self.is_recipe else "dataset"

    @property
    def subject(self) -> str:
        return f"{self.kind} '{self.key}'"

    @property
    def original_name(self) -> str | None:
        return self.script.name if self.script.name not in ("", self.key) else None


@dataclass(slots=True)
class Graph:
    nodes: list[Node]
    """Each after its inputs."""
    by_id: dict[int | None, Node]
    """A reference's id gives the node that it refers to."""
    references: list[schema.FlowNode]
    circles: list[Node]
    """Nodes that feed themselves."""


def build_graph(own: list[schema.Flow], upstream: list[schema.Flow]) -> Graph:
    flows = [*own, *upstream]
    Budget().spend(steps=sum(len(flow.flownodes) for flow in flows))  # each has at least a Load
    scripts = {script.id: script for flow in flows for script in flow.recipes}
    by_id: dict[int | None, Node] = {}
    references = []
    for index, flow in enumerate(flows):
        for raw in flow.flownodes:
            if raw.id is None or raw.id in by_id:
                raise _damaged(f"a node's id ({raw.id}) is absent or repeats")
            if raw.script_id is None and raw.flow_node_id is not None:
                # Until its target is found, it is a dataset whose data the person must supply.
                references.append(raw)
                script = schema.Script(name=f"reference {raw.flow_node_id}")
                by_id[raw.id] = Node(raw, script, flow, index < len(own), is_recipe=False)
            elif raw.script_id is not None and raw.script_id in scripts:
                script = scripts[raw.script_id]
                by_id[raw.id] = Node(raw, script, flow, index < len(own), raw.wrangled)
            else:
                raise _damaged(f"node {raw.id} has no recipe")
    for raw in references:
        target = by_id.get(raw.flow_node_id)
        if target and target.raw.script_id is not None:
            by_id[raw.id] = target
    for edge in [edge for flow in flows for edge in flow.flowedges]:
        source, reader = by_id.get(edge.in_flow_node_id), by_id.get(edge.out_flow_node_id)
        if source and reader and reader.is_recipe and reader.raw.id == edge.out_flow_node_id:
            reader.inputs.append((edge.out_port_id, source))
    nodes, circles = _in_order(sorted(set(by_id.values()), key=lambda node: node.raw.id or 0))
    _give_keys(nodes)
    return Graph(nodes, by_id, references, circles)


def _damaged(problem: str) -> FlowError:
    return FlowError(f"the export is damaged: {problem}", hint=EXPORT_AGAIN)


def _in_order(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """Depth first, so that the recipes of a chain stay together."""
    for node in nodes:
        node.inputs.sort(key=lambda entry: (entry[0] is not None, entry[0] or 0))
    ordered: dict[Node, None] = {}
    circles: dict[Node, None] = {}
    entered: set[Node] = set()
    pending = [(node, False) for node in reversed(nodes)]
    while pending:
        node, has_inputs_placed = pending.pop()
        if has_inputs_placed:
            ordered[node] = None
        elif node not in entered:
            entered.add(node)
            pending.append((node, True))
            pending.extend((source, False) for _, source in reversed(node.inputs))
        elif node not in ordered:
            circles[node] = None
    return list(ordered), list(circles)


def _give_keys(nodes: list[Node]) -> None:
    """A name that repeats within its kind is numbered throughout, so that no one node takes it."""
    names = {node: tidy(node.script.name) or f"{node.kind} {node.raw.id}" for node in nodes}
    uses = Counter((node.is_own, node.kind, name.casefold()) for node, name in names.items())
    repeats = {node: uses[node.is_own, node.kind, names[node].casefold()] > 1 for node in nodes}
    unique = UniqueNames([CURRENT_DATASET, MISSING_TABLE])
    for node in sorted(
        nodes, key=lambda node: (not node.is_own, repeats[node], not node.is_recipe)
    ):
        name = names[node]
        if name in unique:
            name += f" ({node.kind if node.is_own else tidy(node.flow.name) or 'upstream'})"
        node.key = unique.claim_numbered(name) if repeats[node] else unique.claim(name)
