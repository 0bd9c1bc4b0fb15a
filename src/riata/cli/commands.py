"""The commands. Each imports what it needs, and gives its exit status."""

import sys
from argparse import Namespace
from collections.abc import Callable

from riata.cli import display
from riata.cli.arguments import reading
from riata.cli.progress import watched
from riata.errors import UsageError


def run(given: Namespace) -> int:
    from riata.runner import api
    from riata.runner.execution import Execution

    if given.json and given.to == "-":
        raise UsageError("--json and --to - would both write to standard output")
    job = api.prepare(
        given.flow,
        given.input,
        recipe=given.recipe,
        to=given.to,
        params=dict(given.param),
        engine=given.engine,
        publish=True,
        shadow=given.shadow,
        read=reading(given),
        date_order=given.date_order,
    )
    execution = Execution(job, memory=api.size_in_bytes(given.memory), preview=display.PREVIEW_ROWS)
    with watched(execution.progress):
        report = execution.run(dry=given.dry_run)
    if given.json:
        display.print_json(report.to_dict())
    else:
        display.print_report(report)
    return 0


def check(given: Namespace) -> int:
    from riata.runner.checking import check_flow

    result = check_flow(given.flow, given.input, dict(given.param), reading(given))
    display.print_check(result)
    return 1 if result.faults else 0


def import_(given: Namespace) -> int:
    from riata.flows.exports import import_export
    from riata.flows.folder import write_folder
    from riata.runner import checking

    imported = import_export(given.export)
    write_folder(imported.flow, given.directory)
    display.print_import(imported, given.directory, checking.check(given.directory).faults)
    return 0


def diff(given: Namespace) -> int:
    from riata.runner import diffing

    with watched():
        difference = diffing.diff(
            given.old,
            given.new,
            given.key,
            ignore=given.ignore,
            tolerance=given.tolerance,
            memory=given.memory,
            read=reading(given),
        )
    if given.json:
        display.print_json(difference.to_dict())
    else:
        display.print_difference(difference)
    return 0 if difference.same else 1


def demo(given: Namespace) -> int:
    from riata.flows.demo import write_demo

    write_demo(given.directory)
    print(f"Wrote the demo. Run it with: riata run {given.directory}", file=sys.stderr)
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "run": run,
    "check": check,
    "import": import_,
    "diff": diff,
    "demo": demo,
}
