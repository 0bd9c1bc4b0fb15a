"""Names in an export repeat, and keys in a flow must not."""

from collections.abc import Iterable


def tidy(name: str) -> str:
    """The name on one line, without outer spaces or control characters."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return printable.strip()


class UniqueNames:
    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in reserved}
        self._last_number: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._taken

    def claim(self, name: str) -> str:
        if name in self:
            return self.claim_numbered(name)
        self._taken.add(name.casefold())
        return name

    def claim_numbered(self, name: str) -> str:
        number = self._last_number.get(name.casefold(), 0) + 1
        while f"{name} ({number})" in self:
            number += 1
        self._last_number[name.casefold()] = number
        return self.claim(f"{name} ({number})")
