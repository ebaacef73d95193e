"""A hash of objects as they are in memory, with all the code and data that they can reach.

It is not taken from the files, so a patched method or constant changes it just as an edit does.
An installed library is not searched: it counts by its name and by when it was installed.
"""

import copyreg
import hashlib
import sys
import types
from collections.abc import Iterator
from dis import opmap
from functools import cache, cached_property
from pathlib import Path
from pickle import PicklingError
from typing import Any, NamedTuple

_PLAIN = {types.NoneType, types.EllipsisType, bool, int, float, str, bytes}
_CONSTANTS = {tuple, frozenset, types.CodeType}  # Python shares equal ones, or not, as it likes.
_WRAPPERS = {classmethod, staticmethod, type(cache(len))}
_READERS = {"open", "read_text", "read_bytes", "environ", "getenv", "import_module"}
_HEAP_TYPE = 1 << 9  # The flag of a class that was made at run time.
# What Python and Amaranth note down for themselves. It differs from one run to the next.
_BOOKKEEPING = {"__builtins__", "__loader__", "__spec__", "__slotnames__", "_abc_impl"}
_BOOKKEEPING |= {"duid", "_MustUse__used", "_MustUse__context"}


class Fingerprint(NamedTuple):
    digest: str
    objects: list[Any]  # Those that it covers.


def fingerprint(*roots: object) -> Fingerprint | None:
    """None if they reach something whose state cannot be read, such as an open file, or code that
    reads a file or the environment, or that imports a module as it runs."""
    words, objects = [sys.version], []
    numbers: dict[int, int] = {}  # Of `objects`, by id.
    pending = list(roots)
    while pending:
        thing = pending.pop()
        kind = type(thing)
        if kind in _PLAIN:
            words.append(repr(thing))
        elif id(thing) in numbers:
            words.append(f"object {numbers[id(thing)]}")
        else:
            if kind not in _CONSTANTS:
                numbers[id(thing)] = len(objects)
                objects.append(thing)
            try:
                parts = _parts(thing)
            except (TypeError, ValueError, PicklingError):
                return None
            words.append(f"{kind.__name__} of {len(parts)}")
            pending += parts
    return Fingerprint(hashlib.sha256("\n".join(words).encode()).hexdigest(), objects)


def _parts(thing: Any) -> list[Any]:
    kind = type(thing)
    if kind in (tuple, list):
        return list(thing)
    if kind in (dict, types.MappingProxyType):
        return [part for item in thing.items() if item[0] not in _BOOKKEEPING for part in item]
    if kind is types.CodeType:
        return _code_parts(thing)
    if kind is types.FunctionType:
        return _function_parts(thing)
    if kind in (set, frozenset):
        return sorted(thing, key=repr)
    if issubclass(kind, type):
        return _class_parts(thing)
    if kind is types.ModuleType:
        return [_library(thing.__name__) or vars(thing)]
    if kind is types.MethodType:
        return [thing.__func__, thing.__self__]
    if kind is property:
        return [thing.fget, thing.fset]
    if kind is cached_property:
        return [thing.func]
    if kind in _WRAPPERS:
        return [thing.__wrapped__]
    if kind in (types.GetSetDescriptorType, types.MemberDescriptorType):
        return [thing.__name__]
    return _pickled_parts(thing)


def _code_parts(code: types.CodeType) -> list[Any]:
    """Neither its file nor its line numbers."""
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    arguments = code.co_argcount, code.co_kwonlyargcount, code.co_flags
    return [code.co_code, code.co_exceptiontable, code.co_consts, repr((names, arguments))]


def _function_parts(function: types.FunctionType) -> list[Any]:
    code, scope = function.__code__, function.__globals__
    used = _library(scope.get("__name__", "")) or {
        name: scope[name] for name in _names(code) if name in scope
    }
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    return [code, function.__defaults__, function.__kwdefaults__, vars(function), closure, used]


def _names(code: types.CodeType) -> Iterator[str]:
    """Among them is every global that it, or a function within it, uses."""
    if opmap["IMPORT_NAME"] in code.co_code[::2] or _READERS.intersection(code.co_names):
        raise ValueError(f"{code.co_name} may use what is not yet in memory")
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _class_parts(cls: type) -> list[Any]:
    """A class that a library makes to order, such as an enum, names that library as its module."""
    is_exported = getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls
    library = (is_exported or not cls.__flags__ & _HEAP_TYPE) and _library(cls.__module__)
    return [cls.__qualname__, library or (type(cls), cls.__bases__, vars(cls))]


def _pickled_parts(thing: Any) -> list[Any]:
    """What `pickle` would save of it."""
    reduce = copyreg.dispatch_table.get(type(thing))
    saved = reduce(thing) if reduce else thing.__reduce_ex__(4)
    if isinstance(saved, str):  # It goes by its name, as a built-in function does.
        return [getattr(thing, "__module__", None), saved]
    return [list(part) if isinstance(part, Iterator) else part for part in saved]


@cache
def _library(module: str) -> str | None:
    """Identifies a module of an installed library. bgseg never counts as one."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return module
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    if package == "bgseg" or {"site-packages", "dist-packages"}.isdisjoint(file.parts):
        return None
    return f"{module} of {file}, installed at {file.stat().st_ctime_ns}"
