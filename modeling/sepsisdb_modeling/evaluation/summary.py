"""Rows of figures as the lines that a command prints."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sepsisdb_modeling.study import MAIN

# One row of figures, by column.
Row = Mapping[Any, Any]

TITLES = {
    "auroc": "AUROC",
    "auroc_same_hour": "AUROC at the same hour",
    "auroc_too_late": "AUROC once too late to warn",
    "auprc": "AUPRC",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "ppv_at_prevalence": "PPV at the given prevalence",
    "min_sensitivity_ppv": "min(sensitivity, PPV)",
    "utility": "Utility (PhysioNet 2019)",
    "stay_auroc": "Per stay: AUROC",
    "stay_sensitivity": "Per stay: sensitivity",
    "stay_specificity": "Per stay: specificity",
    "stay_ppv": "Per stay: PPV",
    "warned_in_time": "Cases warned before onset",
    "lead_time_hours": "Mean lead time, hours",
    "alerts_per_100_days": "Alerts per 100 days",
    "false_alerts_per_100_days": "False alerts per 100 days",
    "number_needed_to_evaluate": "Alerts per case warned",
}
_COLUMNS = {
    "auroc": "AUROC",
    "auroc_same_hour": "same hour",
    "mean_score_positive": "mean score: positive",
    "mean_score_negative": "negative",
    "stay_sensitivity": "cases over threshold",
    "warned_in_time": "warned",
    "lead_time_hours": "lead, h",
    "alerts_per_100_days": "alerts/100 days",
    "number_needed_to_evaluate": "alerts/case warned",
}
# What two subgroups are said to differ in.
_GAPS = {
    "auroc": "AUROC",
    "mean_score_positive": "score with the outcome",
    "mean_score_negative": "score without the outcome",
    "stay_sensitivity": "share of cases over the threshold",
    "alerts_per_100_days": "rate of alerts",
}
_RATES = ("alerts_per_100_days", "false_alerts_per_100_days")
_MEAN_OVER = "auroc_mean_over_"
_MOST_ROWS = 16


def by_metric(figures: pd.DataFrame) -> dict[str, Row]:
    return {row["metric"]: row for row in figures.to_dict("records")}


def headline(own: pd.DataFrame) -> list[str]:
    """The main figures of one predictor, each share with its counts."""
    means = {name: f"AUROC, mean over {name.removeprefix(_MEAN_OVER)}" for name in own["metric"] if _MEAN_OVER in name}
    rows = by_metric(own)
    figures = [(title, rows[name]) for name, title in ({"auroc": ""} | means | TITLES).items() if name in rows]
    lines = [[title, number(row["value"]), interval(row), _counts(row)] for title, row in figures]
    return aligned([["", "value", "95% interval", ""], *lines], right={1})


def other_aurocs(details: pd.DataFrame, first: Row) -> list[str]:
    """Those of the clock, the comparators, the variants, the sites, the hold-outs and the other targets."""
    keys = ["validation", "predictor", "target", "slice", "slice_value"]
    same_hour = details.loc[details["metric"] == "auroc_same_hour", [*keys, "value"]]
    others = details[~details["is_main"] & (details["metric"] == "auroc")].dropna(subset="value")
    others = others.merge(same_hour, "left", keys, suffixes=("", "_same_hour"))
    is_whole = others["slice"].isin(["all", "measured"]) | (others["validation"] != first["validation"])
    is_main_target = others["target"] == first["target"]
    by_site = (others["slice"] == "site") & (others["predictor"] == MAIN)
    shown = pd.concat(
        [others[is_whole & is_main_target], others[by_site & ~is_whole], others[is_whole & ~is_main_target]]
    )
    lines = [
        [_title(row, first), number(row["value"]), interval(row), number(row["value_same_hour"]), _size(row, first)]
        for row in shown.head(_MOST_ROWS).to_dict("records")
    ]
    return aligned([["AUROC of", "", "", "same hour", ""], *lines], right={1, 3}) if lines else []


def beside_the_original(details: pd.DataFrame, first: Row) -> list[str]:
    """An adapted or recalibrated model, and the one that it was made from, on the same later stays."""
    if first["validation"] not in ("adapted", "recalibrated"):
        return []
    whole = details[(details["slice"] == "all") & (details["target"] == first["target"])]
    models = whole.loc[whole["metric"] == "brier", "predictor"]
    return side_by_side(
        "On the later stays", {name: whole[whole["predictor"] == name] for name in models}, also=["utility"]
    )


def side_by_side(
    heading: str, groups: dict[str, pd.DataFrame], without: Sequence[str] = (), also: Sequence[str] = ()
) -> list[str]:
    """A line for each group of rows."""
    figures = {name: by_metric(rows) for name, rows in groups.items()}
    held = {metric for rows in figures.values() for metric in rows}
    unwanted = {*without, *(["stay_sensitivity"] if "warned_in_time" in held else [])}
    metrics = [metric for metric in [*_COLUMNS, *also] if metric in held - unwanted]
    lines = [[name, *(_cell(metric, rows[metric]) for metric in metrics)] for name, rows in figures.items()]
    return aligned(
        [[heading, *(_COLUMNS.get(metric, metric) for metric in metrics)], *lines],
        right=set(range(1, len(metrics) + 1)),
    )


def subgroups(own: pd.DataFrame, name: str, predictor: str = "") -> list[str]:
    """One predictor's figures by a slice, and the groups whose intervals lie clear of the largest group's."""
    groups = {str(value): rows for value, rows in own[own["slice"] == name].groupby("slice_value", sort=False)}
    if not groups:
        return []
    heading = f"{predictor}, by {name}" if predictor else f"By {name}"
    lines = side_by_side(heading, groups, without=["lead_time_hours", "number_needed_to_evaluate"])
    figures = {value: by_metric(rows) for value, rows in groups.items()}
    largest = max(figures, key=lambda value: figures[value]["auroc"]["points"])
    for value, rows in figures.items():
        gaps = [
            f"a {'lower' if rows[metric]['value'] < figures[largest][metric]['value'] else 'higher'} {words}"
            for metric, words in _GAPS.items()
            if metric in rows and _are_apart(rows[metric], figures[largest][metric])
        ]
        lines += [f"  Beside {largest}, {value} has {', '.join(gaps)}."] * bool(gaps)
    return lines


def thresholds(table: pd.DataFrame) -> list[str]:
    heading = ["Threshold", "alerts", "per 100 days", "cases warned", "lead, h", "alerts/case warned", ""]
    lines = [
        [
            f"{row['threshold']:.6g}",
            f"{row['alerts']:,.0f}",
            f"{row['alerts_per_100_days']:.1f}",
            f"{row['cases_warned']:,.0f} of {row['cases']:,.0f}",
            number(row["lead_time_hours"], 1),
            number(row["number_needed_to_evaluate"], 1),
            "in use" * row["is_in_use"],
        ]
        for row in table.to_dict("records")
    ]
    return aligned([heading, *lines], right=set(range(1, 6)))


def number(value: float, digits: int | None = None) -> str:
    return "-" if pd.isna(value) else f"{value:.{digits or (3 if abs(value) < 10 else 1)}f}"


def interval(row: Row) -> str:
    digits = 3 if abs(row["value"]) < 10 else 1
    return "" if np.isnan(row["value"] + row["lower"]) else f"{row['lower']:.{digits}f} to {row['upper']:.{digits}f}"


def aligned(rows: list[list[str]], right: set[int]) -> list[str]:
    """Cells as columns of text. `right` holds the places of those that are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if place in right else str.ljust for place in range(len(widths))]
    cells = ([pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)] for row in rows)
    return [f"  {'  '.join(row)}".rstrip() for row in cells]


def _counts(row: Row) -> str:
    if pd.isna(row["numerator"]):
        return ""
    per = {"number_needed_to_evaluate": "for {:,.0f}"} | dict.fromkeys(_RATES, "in {:,.0f} days")
    return f"{row['numerator']:,.0f} " + per.get(row["metric"], "of {:,.0f}").format(row["denominator"])


def _cell(metric: str, row: Row) -> str:
    if metric in ("warned_in_time", "stay_sensitivity"):
        return _counts(row)
    if metric == "auroc" and interval(row):
        return f"{number(row['value'])} ({interval(row)})"
    return number(row["value"], None if metric.startswith(("auroc", "mean", "utility")) else 1)


def _are_apart(one: Row, other: Row) -> bool:
    return bool(np.maximum(one["lower"], other["lower"]) > np.minimum(one["upper"], other["upper"]))


def _title(row: Row, first: Row) -> str:
    words = [row["predictor"]]
    if row["target"] != first["target"]:
        words.append(f"for {row['target']}")
    if row["slice"] == "measured":
        words.append(f"where {row['slice_value']} is measured" if row["predictor"] == MAIN else "where measured")
    elif row["slice"] != "all":
        words.append(f"{'at' if row['validation'] == first['validation'] else 'held out:'} {row['slice_value']}")
    return " ".join(words)


def _size(row: Row, first: Row) -> str:
    """How many rows a figure rests on, if they are not the model's own."""
    if pd.isna(row["points"]) or row["points"] == first["points"]:
        return ""
    return f"({row['points']:,.0f} points, {row['events']:,.0f} with the outcome)"
