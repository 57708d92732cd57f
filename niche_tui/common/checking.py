"""Turning plain data into typed structs, with messages that name the place and the way out."""

import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from niche_tui.common.errors import InputError, unknown

T = TypeVar("T")


def whole_number(name: str, value: Any) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{name}= needs a whole number, not {value!r}.")
    return int(value)


def named_path(name: str | os.PathLike[str]) -> Path:
    """As a user gave it, where `~` is their home folder."""
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path's raises on a name such as `~$table.xlsx`


def checked(data: object, form: type[T]) -> T:
    try:
        return msgspec.convert(data, form)
    except msgspec.ValidationError as error:
        _check_keys(data, inspect.type_info(form), "")
        raise InputError(re.sub(r" - at `\$\.?(.*)`", r" in \1", str(error)).replace("`", "'") + ".") from None


def _check_keys(data: object, info: inspect.Type, place: str) -> None:
    """msgspec reports an unknown key without the valid ones."""
    if isinstance(info, inspect.StructType) and isinstance(data, dict):
        fields = {field.encode_name: field.type for field in info.fields}
        for key, value in data.items():
            if key not in fields:
                raise unknown("key", key, fields, place)
            _check_keys(value, fields[key], f"{place}.{key}".lstrip("."))
    elif isinstance(info, inspect.ListType) and isinstance(data, list):
        for index, item in enumerate(data):
            _check_keys(item, info.item_type, f"{place}[{index}]")


def valid_values(form: Any) -> str:
    """A setting's type in words, such as "a whole number from 1 to 1,000"."""
    info = inspect.type_info(form)
    info = info.types[0] if isinstance(info, inspect.UnionType) else info
    if isinstance(info, inspect.LiteralType):
        return "one of " + ", ".join(map(str, info.values))
    if isinstance(info, inspect.IntType | inspect.FloatType):
        low, high = (f"{bound:,.16g}" for bound in (info.gt or info.ge or 0, info.le or 0))
        noun = "a whole number" if isinstance(info, inspect.IntType) else "a number"
        return f"{noun} from {low} to {high}" if info.gt is None else f"{noun} above {low} and at most {high}"
    return "true or false" if isinstance(info, inspect.BoolType) else "text"
