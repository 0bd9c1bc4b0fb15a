"""What Polars lacks for lists of text."""

import polars as pl


def every_other(items: pl.Expr, *, start: int = 0) -> pl.Expr:
    """Many times faster than `gather_every`. The list is used twice."""
    return items.list.gather(pl.int_ranges(start, items.list.len(), 2))


def where(items: pl.Expr, test: pl.Expr) -> pl.Expr:
    """`list.filter`, which itself claims to read a column with no name."""
    return items.list.eval(pl.element().filter(test))


def side_by_side(**lists: pl.Expr) -> pl.Expr:
    """One list of structs, as long as the longest list, or null if any of the lists is.

    Indexing into one list while evaluating another would copy the first for each element.
    """
    names = list(lists)
    dtype = pl.List(pl.Struct(dict.fromkeys(names, pl.String)))
    lengths = [pl.col(name).list.len() for name in names]
    longest = pl.when(pl.all_horizontal(pl.col(names).is_not_null())).then(
        pl.max_horizontal(lengths)
    )

    def on_batch(batch: pl.Series) -> pl.Series:
        rows = batch.struct.unnest()
        length = rows.select(longest).to_series()
        # At least one element each, so that every row is still there after exploding.
        positions = pl.int_ranges(0, pl.lit(length).fill_null(1).clip(1))
        even = rows.select(pl.all().fill_null([]).list.gather(positions, null_on_oob=True))
        flat = even.with_row_index("#").explode(names)
        zipped = flat.group_by("#", maintain_order=True).agg(zipped=pl.struct(names))
        cut = pl.col("zipped").list.slice(0, pl.lit(length))
        return zipped.select(pl.when(pl.lit(length).is_not_null()).then(cut)).to_series()

    together = pl.struct(items.alias(name) for name, items in lists.items())
    return together.map_batches(on_batch, dtype, is_elementwise=True)
