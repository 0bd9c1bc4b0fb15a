"""A finished table as an output wants it: as text, as typed values, or as lines of JSON."""

import json
from dataclasses import replace
from typing import Literal

import polars as pl

from riata.kernel import date_reading, scalars
from riata.kernel.assignments import Picked
from riata.kernel.column import Column, Spelling
from riata.kernel.dates import DateFormat
from riata.kernel.guessing import Guess, take_samples
from riata.kernel.lowering import Request
from riata.kernel.table import Table
from riata.kernel.tally import Doubt, Watch
from riata.kernel.tokens import json_token
from riata.kernel.types import BOOL, FLOAT, INTEGER, Form, Type

Rendering = Literal["text", "typed", "json"]
TrailingZeros = Literal["keep", "drop", "drop-changed"]


def render(table: Table, rendering: Rendering, zeros: TrailingZeros) -> Request:
    """One slot for each column, but for JSON, where a single slot holds the whole line."""
    computing = table.operation
    table = table.fork()
    table.operation = computing  # so that a column's last steps and its spelling are one chain
    if rendering != "text":
        take_samples(column.label for column in table.columns if column.label)
    if rendering == "typed":
        return table.request(map(_typed, table.columns))
    respelled = [column for column in table.columns if _loses_zeros(column, zeros)]
    take_samples(column.label for column in respelled if column.label)
    for column in respelled:
        table.put(column, _in_shortest_form(column))
    if rendering == "text":
        plain = (Form.INTEGER, Form.BOOLEAN)  # writers spell these as we do, and faster
        return table.request(one.raw if one.form in plain else one.text() for one in table.columns)
    pieces = []
    for n, column in enumerate(table.columns):
        key = f"{',' if n else '{'}{json.dumps(column.name, ensure_ascii=False)}:"
        pieces += [pl.lit(key), json_token(column).fill_null("null")]
    return table.request([pl.concat_str(*pieces, pl.lit("}"))])


def _loses_zeros(column: Column, zeros: TrailingZeros) -> bool:
    if column.form is not Form.TEXT or zeros == "keep":
        return False
    return column.spelling is Spelling.STEP or (zeros, column.spelling) == ("drop", Spelling.SOURCE)


def _in_shortest_form(column: Column) -> Column:
    """`9.10` as `9.1`. Whole numbers are left alone, so `00501` and long ids keep every digit."""
    label = column.label
    type = label.proposal if isinstance(label, Guess) else label
    may_turn_out_decimal = type == INTEGER and isinstance(label, Guess) and not label.is_firm
    if type != FLOAT and not may_turn_out_decimal:
        return column
    return replace(column, slot=_shortest(column.table, column.slot))


def _shortest(table: Table, slot: str) -> str:
    made = table.operation.assignments.get(slot)
    if made and isinstance(picked := made.window, Picked):  # as by PREV: respell the cells once
        source = table.once((picked.source, "shortest"), lambda: _respelled(table, picked.source))
        return table.assign(picked.of(pl.col(source)), window=replace(picked, source=source))
    return table.once((slot, "shortest"), lambda: _respelled(table, slot))


def _respelled(table: Table, slot: str) -> pl.Expr:
    text = pl.col(slot)
    untidy = text.str.contains(r"\.[0-9]*0\s*\z|\A\s*[+-]?\.|\.\s*\z")
    cells = table.bind(pl.when(untidy).then(text))
    shortest = (
        pl.when(cells.str.contains(r"\A(?:-?[1-9][0-9]*|0)\.[0-9]*\z"))
        .then(cells.str.strip_chars_end("0").str.strip_suffix("."))
        .when(cells.str.len_bytes() <= scalars.EXACT_DIGITS + 1)
        .then(scalars.decimal_text(scalars.finite(scalars.parse_float(cells))))
    )
    return pl.coalesce(shortest, text)


def _typed(column: Column) -> pl.Expr:
    """A type that a step has set is applied, and the cells that do not fit it are reported.

    A guessed type is applied only if no cell would change by it; otherwise the column stays text.
    """
    if column.original:
        return pl.col(column.original.slot)
    type = column.type
    format = type.format
    if column.form is Form.MOMENT and format and format.is_whole_date:
        return column.raw if format.has_clock else column.raw.dt.date()
    if column.form in (Form.INTEGER, Form.DECIMAL, Form.BOOLEAN):
        return column.raw
    if format and format.is_digits and not format.is_whole_date:
        type, format = INTEGER, None
    has_values = format.is_whole_date if format else type in (INTEGER, FLOAT, BOOL)
    formatted = column.spelling in (Spelling.FORMAT, Spelling.KEPT) and not column.type_is_set
    if not has_values or (formatted and not str(format).startswith("yyyy-mm-dd")):
        return column.text()
    if isinstance(column.label, Guess) and not column.label.is_firm:
        return _typed_without_loss(column, type, column.label.key)
    if format and format.lenient and not column.type_is_set:  # any cell may have a time or offset
        return _typed_without_loss(column, type, f"{column.table.planning.recipe}/{column.name}")
    return _stored(column, column.read_as(type), format)[0]


def _typed_without_loss(column: Column, type: Type, key: str) -> pl.Expr:
    table, text, format = column.table, column.raw, type.format
    parsed = column.parsed(type)
    value, dtype = _stored(column, parsed, format)
    if format:
        offset = column.offset()
        exact = ~date_reading.rolled_over(format, text, parsed)
        exact &= pl.lit(True) if format.has_clock else parsed == parsed.dt.truncate("1d")
        exact &= pl.lit(True) if offset is None else offset.fill_null(0) == 0
        exact &= ~text.str.contains(r"\.[0-9]{7}")
    elif type == FLOAT:
        short = text.str.len_bytes() <= scalars.EXACT_DIGITS + 1
        exact = short | (scalars.decimal_text(pl.when(~short).then(parsed)) == text)
        exact &= ~text.str.contains(r"\A\s*(?:\+|-?0[0-9])")
    else:
        exact = parsed.cast(pl.String) == (text if type == INTEGER else text.str.to_lowercase())
    doubt = Doubt(f"{key}/exact")
    dtype = dtype or {INTEGER: pl.Int64(), FLOAT: pl.Float64(), BOOL: pl.Boolean()}[type]
    slot = table.assign(pl.when(exact).then(value), watch=Watch(column.slot, dtype, doubt))
    changed = table.sample(column.slot).filter(table.sample(slot).is_null()) != ""
    if doubt.key not in table.planning.disproved and not changed.any():
        return pl.col(slot)
    table.planning.note(f"'{column.name}' is written as text: as {type.name}, cells would change")
    return text


def _stored(
    column: Column, parsed: pl.Expr, format: DateFormat | None
) -> tuple[pl.Expr, pl.DataType | None]:
    """A date without a time is a Date, and one with a zone is held in UTC."""
    if format is None:
        return parsed, None
    if not format.has_clock:
        return parsed.dt.date(), pl.Date()
    if "zone" not in format.parts:
        return parsed, pl.Datetime("us")
    return column.instant(parsed).dt.replace_time_zone("UTC"), pl.Datetime("us", "UTC")
