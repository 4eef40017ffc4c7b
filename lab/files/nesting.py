"""Checks the depth of parsed values, so that nothing that walks them later runs out of stack."""

from typing import Any

from lab.limits import NESTING

_CONTAINERS = (dict, list)


def check_nesting(value: Any, where: str) -> None:
    level, depth = [value] if isinstance(value, _CONTAINERS) else [], 0
    while level:
        NESTING.check(depth := depth + 1, where)
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for values in children for child in values if isinstance(child, _CONTAINERS)]
