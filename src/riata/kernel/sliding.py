"""What Polars lacks for frames of rows, on all groups at once and in O(n log n) at most."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Array = NDArray[Any]
Parts = tuple[Array, ...]


@dataclass(frozen=True)
class Sliding:
    """Groups that lie one after another, and a frame that moves down each."""

    values: pl.Series
    groups: pl.Series
    """Each row's group, numbered from 0."""
    before: int
    after: int

    def sums(self) -> pl.Series:
        numbers = self.values.fill_null(0).to_numpy()
        (total,) = self._fold((numbers,), lambda a, b: (a[0] + b[0],))
        return pl.Series(total)

    def squared_deviations(self) -> pl.Series:
        """Their sum, from the frame's own mean."""
        count = self.values.is_not_null().to_numpy().astype(float)
        single = count, self.values.fill_null(0).to_numpy(), np.zeros_like(count)
        return pl.Series(self._fold(single, _merge_moments)[2])

    def arrays(self, limit: int) -> pl.DataFrame:
        """Each frame's first JSON tokens as the text of an array, and whether it had more."""
        tokens, seen = self.values.drop_nulls(), _prefix(self.values.is_not_null().to_numpy())
        first, end = (seen[edge] for edge in self._reach(self.before, self.after))
        stop = np.minimum(end, first + limit)
        # Neighbours often get the same array, as when it is full, and then share one string.
        is_new = (np.diff(first, prepend=-1) != 0) | (np.diff(stop, prepend=-1) != 0)
        offsets = _prefix(tokens.str.len_bytes().to_numpy() + 1)
        start = offsets[first[is_new]]
        length = np.maximum(offsets[stop[is_new]] - start - 1, 0)
        joined = pl.lit(tokens.str.join(",").cast(pl.Binary))
        inside = joined.bin.slice(pl.lit(start), pl.lit(length)).cast(pl.String)
        texts = pl.select(pl.when(pl.lit(length) > 0).then("[" + inside + "]")).to_series()
        return pl.DataFrame({"text": texts.gather(np.cumsum(is_new) - 1), "cut": end > stop})

    def commonest(self) -> pl.Series:
        """A row of each frame that holds its commonest value, the least if several tie."""
        order, value, enter, leave = self._stays()
        size = len(order)
        events = np.argsort(np.tile(value, 2) * (size + 1) + np.r_[enter, leave], kind="stable")
        times, entering = np.r_[enter, leave][events], events < size
        # From one event to the next, a value's count stands and so does a row that holds it.
        counts = np.cumsum(np.where(entering, 1, -1))
        holders = np.where(entering, events, events - size + 1)
        live = np.flatnonzero(counts)
        scores = counts[live] * size + (size - 1 - holders[live])
        best = _highest_covering(times[live], times[live + 1], scores, size)
        return pl.Series(order[size - 1 - best % size]).set(pl.Series(best == 0), None)

    def kth_largest(self, k: int, *, unique: bool) -> pl.Series:
        """The row of each frame that holds its k-th largest value."""
        order, value, enter, leave = self._stays()
        if unique:  # a row makes way for the next one that has its value
            handover = np.minimum(leave[:-1], enter[1:])
            leave[:-1] = np.where(value[:-1] == value[1:], handover, leave[:-1])
        size, first = len(order), self._group_edges()[0]
        times = np.r_[enter, leave]
        events = np.argsort(times, kind="stable")
        ranks = np.tile(np.arange(size) - first, 2)[events].astype(np.int32)
        weights = np.where(events < size, 1, -1).astype(np.int8)
        so_far = np.cumsum(np.bincount(times, minlength=size + 1))[:size]
        rows = order[first + _kth_in_prefixes(ranks, weights, so_far, k)]
        return pl.Series(rows).set(pl.Series(_prefix(weights)[so_far] < k), None)

    def _group_edges(self) -> tuple[Array, Array]:
        groups = self.groups.to_numpy()
        edges = _prefix(np.bincount(groups))
        return edges[groups], edges[groups + 1]

    def _reach(self, back: int, ahead: int) -> tuple[Array, Array]:
        """For each row, the start and stop of the rows of its group that are so near."""
        rows, (first, end) = np.arange(len(self.values)), self._group_edges()
        return np.maximum(rows - back, first), np.minimum(rows + ahead + 1, end)

    def _stays(self) -> tuple[Array, Array, Array, Array]:
        """Rows by group and value: the row, its value's number, and when it enters and leaves."""
        rows = pl.DataFrame({"group": self.groups, "value": self.values}).with_row_index()
        rows = rows.sort("group", "value", maintain_order=True)
        order, value = rows["index"].to_numpy(), rows["value"]
        enter, leave = (edge[order] for edge in self._reach(self.after, self.before))
        leave = np.where(value.is_null().to_numpy(), enter, leave)
        return order, value.rle_id().to_numpy().astype(np.int64), enter, leave

    def _fold(self, blocks: Parts, merge: Callable[[Parts, Parts], Parts]) -> Parts:
        """Builds each frame from blocks of 1, 2, 4... rows, so that nothing is ever subtracted."""
        at, stop = self._reach(self.before, self.after)
        lengths, totals = stop - at, tuple(map(np.zeros_like, blocks))
        with np.errstate(all="ignore"):
            for width in _powers_of_two(lengths.max()):
                rows = np.flatnonzero(lengths & width)
                merged = merge(_take(totals, rows), _take(blocks, at[rows]))
                for total, part in zip(totals, merged, strict=True):
                    total[rows] = part
                at[rows] += width
                blocks = merge(_take(blocks, np.s_[:-width]), _take(blocks, np.s_[width:]))
        return totals


def _merge_moments(a: Parts, b: Parts) -> Parts:
    """Count, mean and sum of squared deviations, after Chan, Golub and LeVeque."""
    (count_a, mean_a, squares_a), (count_b, mean_b, squares_b) = a, b
    count, gap = count_a + count_b, mean_b - mean_a
    pull = gap * (count_b / np.maximum(count, 1))
    return count, mean_a + pull, squares_a + squares_b + count_a * pull * gap


def _highest_covering(starts: Array, stops: Array, scores: Array, size: int) -> Array:
    """For each position, the highest score of the spans that cover it, or 0.

    Two blocks of the same power of two cover any span, and each block hands on to its halves.
    """
    best, lengths = np.zeros(size, np.int64), stops - starts
    for width in reversed(_powers_of_two(lengths.max(initial=0))):
        best[width:] = np.maximum(best[width:], best[:-width])
        spans = np.flatnonzero((lengths >= width) & (lengths < 2 * width))
        np.maximum.at(best, starts[spans], scores[spans])
        np.maximum.at(best, stops[spans] - width, scores[spans])
    return best


def _kth_in_prefixes(ranks: Array, weights: Array, stops: Array, k: int) -> Array:
    """The k-th highest rank before each stop, where a weight of -1 takes a rank out again.

    This is a wavelet matrix: all the answers are found together, one bit at a time.
    """
    starts, found, wanted = np.zeros_like(stops), np.zeros_like(stops), np.full_like(stops, k)
    for bit in reversed(_powers_of_two(ranks.max())):
        is_high = ranks & bit != 0
        highs, weight = _prefix(is_high), _prefix(weights * is_high)
        above = weight[stops] - weight[starts]
        up = above >= wanted
        found += up * bit
        wanted -= above * ~up
        starts, stops = (
            np.where(up, highs[edge], highs[-1] + edge - highs[edge]) for edge in (starts, stops)
        )
        highs_first = np.r_[np.flatnonzero(is_high), np.flatnonzero(~is_high)]
        ranks, weights = ranks[highs_first], weights[highs_first]
    return found


def _prefix(counts: Array) -> Array:
    """The total before each position, and then the whole."""
    totals = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=totals[1:])
    return totals


def _powers_of_two(up_to: int) -> list[int]:
    return [1 << n for n in range(int(up_to).bit_length())]


def _take(parts: Parts, rows: Array | slice) -> Parts:
    return tuple(part[rows] for part in parts)
