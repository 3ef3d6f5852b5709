"""Imported in place of the sandbox's own statistics module, which lacks the functions below."""

import math
from collections import namedtuple
from statistics import *  # noqa: F403
from statistics import fmean, stdev, variance
from typing import Any

LinearRegression = namedtuple("LinearRegression", "slope intercept")


def geometric_mean(data: Any) -> float:  # type: ignore[no-redef]
    return math.exp(fmean([math.log(value) for value in data]))


def harmonic_mean(data: Any) -> float:  # type: ignore[no-redef]
    return 1 / fmean([1 / value for value in data])


def covariance(x: Any, y: Any) -> float:  # type: ignore[no-redef]
    x_mean, y_mean = fmean(x), fmean(y)
    products = [(a - x_mean) * (b - y_mean) for a, b in zip(x, y, strict=True)]
    return math.fsum(products) / (len(products) - 1)


def correlation(x: Any, y: Any) -> Any:  # type: ignore[no-redef]
    return covariance(x, y) / (stdev(x) * stdev(y))


def linear_regression(x: Any, y: Any) -> Any:  # type: ignore[no-redef]
    slope = covariance(x, y) / variance(x)
    return LinearRegression(slope, fmean(y) - slope * fmean(x))
