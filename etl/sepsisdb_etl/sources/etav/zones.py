"""Abbreviations of time zones, as minutes ahead of UTC."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_HOURS = {
    "HST": -10,
    "AKST": -9,
    "AKDT": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "EST": -5,
    "EDT": -4,
    "ADT": -3,
    "NST": -3.5,
    "NDT": -2.5,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "IDT": 3,
    "WAT": 1,
    "CAT": 2,
    "SAST": 2,
    "EAT": 3,
    "PKT": 5,
    "WIB": 7,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AWST": 8,
    "ACST": 9.5,
    "ACDT": 10.5,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
# Atlantic or Arabia; Central, China or Cuba; India, Ireland or Israel; Pacific or Philippine.
_SHARED = ("AST", "CDT", "CST", "IST", "PST")

ABBREVIATIONS = (*_HOURS, *_SHARED)


@cache
def offsets(timezone: str | None) -> dict[str, int]:
    """The abbreviations that have one meaning, and the shared ones as ``timezone`` uses them."""
    minutes = {name: round(hours * 60) for name, hours in _HOURS.items()}
    if timezone:
        # DuckDB knows a few names of zones that the tz database does not.
        with suppress(ZoneInfoNotFoundError):
            for season in (datetime(2020, month, 1, tzinfo=ZoneInfo(timezone)) for month in (1, 7)):
                if (name := season.tzname() or "") in _SHARED:
                    minutes[name] = (season.utcoffset() or timedelta()) // timedelta(minutes=1)
    return minutes
