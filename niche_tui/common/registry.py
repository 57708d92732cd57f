"""The kinds of problem and the treatments by name, and a way for a program to add its own."""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TypeVar

T = TypeVar("T")
Additions = dict[str, dict[str, str]]
"""By registry and then by name, where each added class is defined."""


class Registry(Mapping[str, T]):
    """A class is given as "module:name", and loads on first use, so that the names can be listed at once."""

    def __init__(self, title: str, places: dict[str, str]) -> None:
        self._title, self._own = title, places
        self._loaded: dict[str, T] = {}

    def add(self, name: str, place: str) -> None:
        """The engine's and a comparison's processes are told too, so they must be able to import the module."""
        additions.setdefault(self._title, {})[name] = place

    def _places(self) -> dict[str, str]:
        return self._own | additions.get(self._title, {})

    def __getitem__(self, name: str) -> T:
        place = self._own.get(name) or self._places()[name]
        if place not in self._loaded:
            self._loaded[place] = resolve_name(place)
        return self._loaded[place]

    def __contains__(self, name: object) -> bool:
        return name in self._places()

    def __iter__(self) -> Iterator[str]:
        return iter(self._places())

    def __len__(self) -> int:
        return len(self._places())


additions: Additions = {}
