"""A sorted list is a valid heap."""

import bisect
from typing import Any


def heapify(heap: list[Any]) -> None:
    heap.sort()


def heappush(heap: list[Any], item: Any) -> None:
    bisect.insort(heap, item)


def heappop(heap: list[Any]) -> Any:
    return heap.pop(0)


def nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[: max(n, 0)]
