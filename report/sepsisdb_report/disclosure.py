"""What may be shown about few patients. Every count and share is exact or hidden.

A small count is usually the difference of two large ones, so a table or flow says what adds up to what:

    sums = [("stays", ["icu", "ward", "other"])]
    counts = disclosure.counts({"stays": 200, "icu": 60, "ward": 137, "other": 3}, sums)
    counts["other"].text  # "<11"
    counts["icu"].text  # "hidden", or the 3 would follow
    counts["ward"].of(counts["stays"])  # "137 of 200 (68%)"

A sum may also name a `Count` from an earlier call. That is how tables and pages share a total: it is decided once,
and what is shown later never gives away what was hidden before.
"""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from sepsisdb_report.suppression import Cell, add_sum, protect, span
from sepsisdb_report.wording import percent

HIDDEN = "hidden"
# Hiding a count that is to be kept costs as much as hiding this many others.
_KEPT = 1000


class Count(Cell):
    """A count as a reader may see it."""

    @property
    def value(self) -> float:
        """NaN if it is hidden."""
        return math.nan if self.is_hidden else self.exact

    @property
    def text(self) -> str:
        if not self.is_hidden:
            return f"{self.exact:,}"
        return f"<{self.high + 1:,}" if 0 < self.high < math.inf else HIDDEN

    @property
    def span(self) -> tuple[int, int] | None:
        """The least and the most that it can be, if shown and small counts tell that much."""
        least, most = span(self)
        return (int(least), int(most)) if most < math.inf else None

    @property
    def text_or_span(self) -> str:
        """Such as "990 to 999" in place of "hidden"."""
        return "{:,} to {:,}".format(*self.span) if self.text == HIDDEN and self.span else self.text

    def share(self, whole: "Count") -> float:
        """NaN unless both counts are shown, since a share and one of them give the other."""
        return self.value / whole.value if whole.exact else math.nan

    def of(self, whole: "Count") -> str:
        """The count with its denominator and share, as far as they may be shown."""
        total = whole.text_or_span
        if self is whole and self.text == HIDDEN:
            return "all" if total == HIDDEN else f"all of {total}"
        if total == HIDDEN:
            return self.text if self.is_hidden else f"{self.text} (total hidden)"
        if self.text == HIDDEN:
            rest = self._rest_of(whole)
            if rest and 0 < rest.high < math.inf:
                return f"all but <{rest.high + 1:,} of {total}"
            return f"{self.text_or_span} of {total}" if self.span else HIDDEN
        if self.is_hidden or total.startswith("<") or not whole.span or not whole.exact:
            return f"{self.text} of {total}"
        shares = dict.fromkeys(percent(self.exact / max(end, self.exact, 1)) for end in reversed(whole.span))
        return f"{self.text} of {total} ({' to '.join(shares)})"

    def _rest_of(self, whole: "Count") -> Cell | None:
        """The other part, where the whole was declared as this count and one more."""
        return next((cells[2] for cells in self.sums if len(cells) == 3 and cells[:2] == (whole, self)), None)


Name = TypeVar("Name", bound=Hashable)
# A total and its parts. Each is a name in the same call, or a count from an earlier one.
Sum = tuple[Hashable, Iterable[Hashable]]


@dataclass(frozen=True)
class Disclosure:
    minimum: int

    def is_small(self, count: Any) -> Any:
        """Zero is about nobody, and is not small. Takes a number or an array."""
        return (count > 0) & (count < self.minimum) & (self.minimum > 1)

    def counts(
        self,
        values: Mapping[Name, float],
        sums: Iterable[Sum] = (),
        *,
        stays: Mapping[Name, float] | None = None,
        keep: Collection[Name] = (),
        unprinted: Collection[Name] = (),
    ) -> dict[Name, Count]:
        """Hides the small counts, and as few others as keep any hidden one from being worked out.

        Whatever the parts of a sum leave of its total is protected too, so `("stays", ["died"])` covers the survivors.
        `stays` has the number of stays behind a count of anything else, such as hours or events. Counts in `keep` are
        the last to be hidden. Those in `unprinted` appear on no page, and only link others.
        """
        counts = {
            name: self._new(value, (stays or {}).get(name, value), name not in unprinted)
            for name, value in values.items()
        }
        # The smaller of two counts is the one to lose.
        costs: dict[Cell, float] = {
            count: (_KEPT if name in keep else 1) * math.log(10 + count.exact) for name, count in counts.items()
        }
        named: Mapping[Any, Count] = counts
        for total_name, part_names in sums:
            total, *parts = (one if isinstance(one, Count) else named[one] for one in (total_name, *part_names))
            rest = total.exact - sum(part.exact for part in parts)
            if rest < 0:
                raise ValueError(f"The parts of {total_name!r} add up to more than it.")
            if rest:
                parts.append(self._new(rest, rest, is_printed=False))
                costs[parts[-1]] = 0
            add_sum(total, parts)
        protect(costs)
        return counts

    def _new(self, value: float, stays: float, is_printed: bool) -> Count:
        exact = round(value)
        is_few = bool(exact and (self.is_small(exact) or self.is_small(stays)))
        low, high = (0, 0) if not exact else (1, self.minimum - 1) if self.is_small(exact) else (self.minimum, math.inf)
        return Count(exact, low, high, is_hidden=is_few or bool(exact and not is_printed), is_at_risk=is_few)

    def count(self, count: float, stays: float | None = None) -> str:
        """For a count that is part of no sum."""
        return "" if pd.isna(count) else self._new(count, count if stays is None else stays, is_printed=True).text

    def count_and_share(self, part: float, whole: float) -> str:
        """For a part that is in no other sum, of a whole that needs no hiding unless it is small."""
        total = self.counts({"whole": whole})["whole"]
        return self.counts({"part": part}, [(total, ["part"])])["part"].of(total)

    def share(self, part: Any, whole: Any) -> Any:
        """Likewise, for numbers or arrays. NaN if the part or the rest is small."""
        is_hidden = self.is_small(part) | self.is_small(whole - part) | (whole == 0)
        return np.where(is_hidden, np.nan, part / np.maximum(whole, 1))[()]

    @property
    def statement(self) -> str:
        if self.minimum == 1:
            return "Counts are exact and none is hidden, so this report can describe single patients."
        return (
            f"Every count that is shown is exact. Those from 1 to {self.minimum - 1} read <{self.minimum}. "
            f'A figure reads "{HIDDEN}" if it rests on so few stays, or would give such a count away by subtraction.'
        )
