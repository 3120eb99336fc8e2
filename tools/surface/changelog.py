"""Which released items the changelog allows to go or to change."""

import re
from collections.abc import Iterable
from pathlib import Path

CHANGELOG = Path("CHANGELOG.md")


def unreleased_code() -> str:
    """All that stands in backticks under Unreleased."""
    section = re.search(r"(?ms)^## Unreleased\b(.*?)(?=^## |\Z)", CHANGELOG.read_text(encoding="utf-8"))
    return "\n".join(re.findall(r"`([^`\n]+)`", section[1] if section else ""))


def owner_and_name(item: str) -> tuple[str, str]:
    """The function or struct that an item is part of, and the item's own name. Both are alike for a whole one."""
    kind, owner, *rest = item.split()
    if kind == "c":
        path = rest[0].rstrip(":").split(".")
        return path[0], path[-1]
    return owner, rest[-1] if kind in ("option", "word", "field", "column") else owner


def explained(gone: Iterable[str]) -> set[str]:
    """The items that the changelog names. A function or a struct that it names takes its parts with it."""
    code, names = unreleased_code(), {item: owner_and_name(item) for item in gone}
    named = {item for item, (_, name) in names.items() if re.search(rf"(?<![\w:]){re.escape(name)}(?![\w:])", code)}
    wholes = {names[item][0] for item in named if item.startswith(("function ", "c struct "))}
    return named | {item for item, (owner, _) in names.items() if owner in wholes}
