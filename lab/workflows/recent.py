"""Keeps the last few results of slow work."""

from collections.abc import Callable
from functools import lru_cache
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Unlike `lru_cache`, it leaves a callback for progress out of the key."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[object], list[Value]] = lru_cache(maxsize=size)(lambda _key: [])

    def get(self, key: object, make: Callable[[], Value]) -> Value:
        slot = self._slot(key)
        if not slot:
            slot.append(make())
        return slot[0]
