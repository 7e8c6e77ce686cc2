"""Inputs and outputs answer to their own names, and to the aliases that a .tflite signature gives them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ._arrays import Array
from ._errors import Error

Item = TypeVar("Item")


class Aliases:
    def __init__(self, names: Sequence[str], aliases: Sequence[str]) -> None:
        pairs = zip(aliases, names, strict=True)
        self._names = {alias: name for alias, name in pairs if alias and alias not in names}

    def __bool__(self) -> bool:
        return bool(self._names)

    def own_name(self, name: str) -> str:
        return self._names.get(name, name)

    def by_own_names(self, items: Mapping[str, Item]) -> dict[str, Item]:
        renamed = {self.own_name(name): item for name, item in items.items()}
        for alias, name in self._names.items():
            if alias in items and name in items:
                raise Error(f'"{alias}" and "{name}" are the same, so give only one of them')
        return renamed


class Outputs(dict[str, Array]):
    """A frame's arrays by their own names. An alias finds one too."""

    def __init__(self, arrays: Mapping[str, Array], aliases: Aliases) -> None:
        super().__init__(arrays)
        self._aliases = aliases

    def __getitem__(self, name: str) -> Array:
        return super().__getitem__(self._aliases.own_name(name))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and super().__contains__(self._aliases.own_name(name))

    def get(self, name: str, default: Any = None, /) -> Any:  # noqa: ANN401 - as dict has it.
        return super().get(self._aliases.own_name(name), default)
