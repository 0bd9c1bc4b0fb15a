"""Moments as text."""

import polars as pl

from riata.kernel.date_tokens import CLOCK_PARTS, FIELDS, SEPARATOR, TEXT, part_of
from riata.kernel.dates import DateFormat


def write(format: DateFormat, moment: pl.Expr, offset: pl.Expr | None = None) -> pl.Expr:
    """Any separator is written as a dash, or as a space next to a time. No offset means UTC."""
    pieces: list[pl.Expr] = []
    layout, tokens = "", format.tokens
    for n, token in enumerate(tokens):
        if token == SEPARATOR:
            beside = map(part_of, tokens[max(n - 1, 0) : n + 2])
            layout += "-" if CLOCK_PARTS.isdisjoint(beside) else " "
        elif token.startswith(TEXT):
            layout += token[1:].replace("%", "%%")
        elif code := FIELDS[token].strftime:
            layout += code
        else:
            pieces += [moment.dt.strftime(layout)] if layout else []
            layout = ""
            if part_of(token) == "week":
                pieces.append(week_number(moment).cast(pl.String).str.zfill(len(token)))
            else:
                minutes = pl.lit(0) if offset is None else offset.fill_null(0)
                pieces.append(pl.when(moment.is_not_null()).then(offset_text(minutes, token)))
    pieces += [moment.dt.strftime(layout)] if layout else []
    return pieces[0] if len(pieces) == 1 else pl.concat_str(pieces)


def offset_text(minutes: pl.Expr, token: str = "X") -> pl.Expr:
    text = pl.concat_str(
        pl.when(minutes < 0).then(pl.lit("-")).otherwise(pl.lit("+")),
        (minutes.abs() // 60).cast(pl.String).str.zfill(2),
        pl.lit(":" if token in ("X", "xxx") else ""),
        (minutes.abs() % 60).cast(pl.String).str.zfill(2),
    )
    return pl.when(minutes == 0).then(pl.lit("Z")).otherwise(text) if "X" in token else text


def week_number(moment: pl.Expr) -> pl.Expr:
    """Week 1 holds 1 January, and each Sunday starts another."""
    day = moment.dt.ordinal_day().cast(pl.Int64)
    days_since_sunday = moment.dt.weekday().cast(pl.Int64) % 7
    return (day - days_since_sunday + 5) // 7 + 1
