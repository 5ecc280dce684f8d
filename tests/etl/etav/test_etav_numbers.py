"""The reading of numbers that the other formats share with etav."""

import duckdb
import pytest

from sepsisdb_etl.sources.etav.numbers import with_plain_numbers


def plain(texts, whole=False):
    with duckdb.connect() as connection:
        rows = with_plain_numbers(connection, f"select unnest({texts}) as x", ["x"], None, ["x"] * whole)
        return [text for (text,) in connection.execute(rows).fetchall()]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["2.5", "1,250", "NA"], ["2.5", "1250", "NA"]),
        (["2,5", "1.250"], ["2,5", "1250"]),
        (["2", "1,250"], ["2", "1,250"]),
        (["2", "\N{MINUS SIGN}6 475", "281-"], ["2", "-6475", "-281"]),
        (["2", "(281)"], ["2", "-281"]),
        (["see note", "2.5", "1,250"], ["see note", "2.5", "1,250"]),
    ],
)
def test_a_column_of_numbers_is_respelled_where_that_is_certain(written, expected):
    assert plain(written) == expected


@pytest.mark.parametrize("written", ["50,813", "50.813", "50 813", "5.0813E+04"])
def test_any_mark_in_a_whole_number_groups_thousands(written):
    assert plain(["7", written], whole=True) == ["7", "50813"]


def test_whole_numbers_with_three_decimals_are_not_thousands():
    assert plain(["12.000", "1500.000"], whole=True) == ["12.000", "1500.000"]


def test_a_whole_number_that_lost_digits_is_refused():
    with pytest.raises(duckdb.InvalidInputException, match=r"rounded 5\.08E\+04"):
        plain(["5.08E+04"], whole=True)


def test_plain_numbers_cost_the_query_nothing():
    rows = "select unnest(['1.250', '-3', '1e5']) as x"
    assert with_plain_numbers(duckdb.connect(), rows, ["x"], None) == rows
