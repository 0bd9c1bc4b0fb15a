"""The commands. Each imports what it needs, so that `riata --help` loads none of it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from riata.cli import options
from riata.cli.options import FlowPath, Inputs, Params

app = typer.Typer(
    help="Runs Dataprep flows and Wrangle recipes on this machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"riata {version('riata')}")
        raise typer.Exit


@app.callback()
def _before(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    pass


@app.command()
def run(
    flow: FlowPath,
    input: Inputs = None,
    recipe: Annotated[
        str | None, typer.Option(metavar="NAME", help="The recipe to run, if several are last.")
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Write the result here only; - is standard output."),
    ] = None,
    param: Params = None,
    engine: Annotated[str, typer.Option(metavar="NAME", help="Where to run.")] = "local",
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Spill to disk past this, such as 2GB.")
    ] = None,
    shadow: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write every output to a file in DIR.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Plan the job, but compute and write nothing.")
    ] = False,
    as_json: AsJson = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header_row: options.HeaderRow = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
    date_order: Annotated[
        str | None,
        typer.Option(metavar="ORDER", help="month-first or day-first, where the data cannot say."),
    ] = None,
) -> None:
    """Run a flow folder, a Dataprep export or a lone recipe."""
    from riata.cli import display
    from riata.cli.progress import watched
    from riata.runner import api
    from riata.runner.execution import Execution

    if as_json and to == "-":
        raise typer.BadParameter("--json and --to - would both write to standard output")
    with watched() as watch:
        job = api.prepare(
            flow,
            options.inputs(input),
            recipe=recipe,
            to=to,
            params=options.params(param),
            engine=engine,
            publish=True,
            shadow=shadow,
            read=options.reading(format, encoding, delimiter, header_row, sheet, decimal),
            date_order=date_order,
        )
        execution = Execution(job, memory=api.size_in_bytes(memory), preview=display.PREVIEW_ROWS)
        watch(execution.progress)
        report = execution.run(dry=dry_run)
    if as_json:
        display.print_json(report.to_dict())
    else:
        display.print_report(report)


@app.command()
def check(
    flow: FlowPath,
    input: Inputs = None,
    param: Params = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header_row: options.HeaderRow = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> None:
    """Find a flow's faults without running it."""
    from riata.cli import display
    from riata.runner.checking import check_flow

    reading = options.reading(format, encoding, delimiter, header_row, sheet, decimal)
    result = check_flow(flow, options.inputs(input), options.params(param), reading)
    display.print_check(result)
    raise typer.Exit(1 if result.faults else 0)


@app.command("import")
def import_(
    export: Annotated[Path, typer.Argument(metavar="EXPORT", help="A .zip, .json or .json5 file.")],
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Turn a Dataprep export into a flow folder, and say what needs attention."""
    from riata.cli import display
    from riata.flows.exports import import_export
    from riata.flows.folder import write_folder
    from riata.runner.checking import check_flow

    imported = import_export(export)
    write_folder(imported.flow, directory)
    display.print_import(imported, directory, check_flow(directory, [], {}, {}).faults)


@app.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A file, a folder or a glob.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Likewise.")],
    key: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Pair rows by this column; may be repeated."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Leave this column out; may be repeated."),
    ] = None,
    tolerance: Annotated[
        float,
        typer.Option(min=0, max=0.1, metavar="SHARE", help="By how much Decimals may differ."),
    ] = 1e-9,
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Roughly how much memory to use.")
    ] = None,
    as_json: AsJson = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    header_row: options.HeaderRow = None,
    sheet: options.Sheet = None,
    decimal: options.Decimal = None,
) -> None:
    """Compare two results, in any row order. Exits with 1 if they differ.

    The reading options apply to OLD.
    """
    from riata.cli import display
    from riata.cli.progress import watched
    from riata.runner.diffing import diff

    with watched():
        difference = diff(
            old,
            new,
            key=key or (),
            ignore=ignore or (),
            tolerance=tolerance,
            memory=memory,
            read=options.reading(format, encoding, delimiter, header_row, sheet, decimal),
        )
    if as_json:
        display.print_json(difference.to_dict())
    else:
        display.print_difference(difference)
    raise typer.Exit(0 if difference.same else 1)


@app.command()
def demo(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write out a small example flow with its data."""
    from riata.flows.demo import write_demo

    write_demo(directory)
    print(f"Wrote the demo to {directory}. Run it with: riata run {directory}", file=sys.stderr)
