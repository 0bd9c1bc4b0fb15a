"""Writes the function and step reference from the kernel's declarations: `make reference`."""

import csv
import io
from collections import defaultdict
from pathlib import Path

from riata.kernel.functions.registry import Function, Reach, all_functions
from riata.kernel.steps.registry import Variant, all_steps

NOTICE = "<!-- Written by `make reference` from the declarations in src/riata/kernel. -->"
READINGS = (
    "Every example is run as a test. **Our reading** marks behaviour that the vendor's "
    "documentation leaves open; [differences](differences.md) lists where we depart on purpose."
)
FUNCTION_RULES = """\
Names ignore case. `[x=1]` is an optional argument. A null argument gives null, and aggregates and
windows skip missing cells, unless an entry says otherwise. A [mismatched cell](values.md) reaches a
function that needs a number, date, Boolean, array or object as null, and the run reports it.
`$sourcerownumber` (or `SOURCEROWNUMBER()`) and `$filepath` are [variables](wrangle.md)."""
STEP_RULES = """\
Columns are a list, a range (`a~d`) or `*`. Parameters in bold are required. Any step may end in
`types:`, the types that an export recorded for its results. `macro` calls one of a flow's
[macros](flows.md#recipes-and-macros)."""
REACH = {Reach.GROUP: " An aggregate.", Reach.WINDOW: " A window function.", Reach.ROW: ""}


def cell(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return code(text).replace("|", r"\|") if text else ""


def code(text: str) -> str:
    text = text.replace("\n", "␊").replace("\t", "␉")
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def table(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def title(family: str) -> str:
    return family.replace("_", " ").capitalize()


def reading(assumed: str | None) -> list[str]:
    return [f"**Our reading:** {assumed}"] if assumed else []


def function_entry(function: Function) -> list[str]:
    example = function.example
    others = [name for name, one in all_functions().items() if one is function][1:]
    also = f" Also spelled `{'`, `'.join(others)}`." if others else ""
    header = [*example.columns, cell(f"{example.formula} {example.over}".strip())]
    return [
        f"### {function.name}",
        f"{code(function.signature)}{REACH[function.reach]}{also}",
        function.summary,
        *reading(function.assumed),
        table([header, *([cell(value) for value in row] for row in example.rows)]),
    ]


def step_entry(variant: Variant) -> list[str]:
    example = variant.example
    chosen = [f"{name}: {' or '.join(words)}" for name, words in variant.selectors.items()]
    parameters = [
        f"{'**' * one.required}`{name}`{'**' * one.required} ({one.kind.noun})"
        for name, one in variant.parameters.items()
        if name not in variant.selectors
    ]
    heading = title(variant.body.__name__.strip("_")).lower()
    verb = variant.verbs[0]
    facts = [
        *([f"Also `{'`, `'.join(variant.verbs[1:])}`."] if variant.verbs[1:] else []),
        *([f"Chosen by `{'`, `'.join(chosen)}`."] if chosen else []),
        *([f"Parameters: {', '.join(parameters)}."] if parameters else []),
    ]
    tables = {"input": example.given, **example.side_tables, "result": example.gives}
    return [
        f"### {verb}"
        if len(all_steps()[verb]) == 1 or heading == verb
        else f"### {verb}: {heading}",
        variant.summary,
        *([" ".join(facts)] if facts else []),
        *reading(variant.assumed),
        f"```\n{example.recipe}\n\n{side_by_side(tables)}\n```",
    ]


def side_by_side(tables: dict[str, str]) -> str:
    blocks = []
    for name, text in tables.items():
        rows = list(csv.reader(io.StringIO(text.replace("|", "\n"))))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        blocks.append([f"{name}:", *(" | ".join(map(str.ljust, row, widths)) for row in rows)])
    height, widths = max(map(len, blocks)), [max(map(len, block)) + 6 for block in blocks]
    padded = [block + [""] * (height - len(block)) for block in blocks]
    return "\n".join(
        "".join(map(str.ljust, line, widths)).rstrip() for line in zip(*padded, strict=True)
    )


def page(name: str, rules: str, families: dict[str, list[tuple[str, list[str]]]]) -> str:
    index = [["Family", name]]
    body = []
    for family, entries in sorted(families.items()):
        link = f"[{title(family)}](#{family.replace('_', '-')})"
        index.append([link, ", ".join(dict.fromkeys(name for name, _ in entries))])
        body += [f"## {title(family)}", *(part for _, parts in entries for part in parts)]
    return "\n\n".join([NOTICE, f"# {name}", rules, READINGS, table(index), *body]) + "\n"


def pages() -> dict[str, str]:
    functions, steps = defaultdict(list), defaultdict(list)
    for name, function in sorted(all_functions().items()):
        if name == function.name:
            functions[function.family].append((name, function_entry(function)))
    for verb, variants in sorted(all_steps().items()):
        for variant in variants:
            if verb == variant.verbs[0]:
                steps[variant.family].append((verb, step_entry(variant)))
    return {
        "functions.md": page("Functions", FUNCTION_RULES, functions),
        "steps.md": page("Steps", STEP_RULES, steps),
    }


if __name__ == "__main__":
    for file, text in pages().items():
        (Path(__file__).parent / file).write_text(text, encoding="utf-8")
