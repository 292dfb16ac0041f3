"""Nested figures under flat names, such as `test/speakers/s1/top1`, as MLflow takes them."""

from typing import Any


def metric_name(key: str) -> str:
    return "".join(letter if letter.isalnum() or letter in "_-" else "_" for letter in key)


def numbers_in(tree: dict[str, Any], prefix: str) -> dict[str, float]:
    flat: dict[str, float] = {}
    for key, value in tree.items():
        name = f"{prefix}/{metric_name(key)}"
        if isinstance(value, dict):
            flat |= numbers_in(value, name)
        elif isinstance(value, list):
            flat |= {f"{name}/low": value[0], f"{name}/high": value[1]}
        elif isinstance(value, int | float):
            flat[name] = value
    return flat
