"""Compiled kernels on disk: a file for each kernel and signature. This leans on numba's internals.

A file is named by a hash of everything that decides its machine code, and so are the symbols in it. Code that is out
of date is therefore never asked for, and there is no index to keep in step. Each file starts with its own checksum.
"""

import hashlib
import pickle
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, config, registry, serialize, sigutils

MOST_FILES = 400  # in one folder
CHECKSUM_BYTES = 32
_THIS_FILE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
_TOOLS = sys.version, numba.__version__, llvmlite.__version__, np.__version__, _THIS_FILE


def cached_kernel(function: Any, **options: object) -> Any:
    """As `numba.njit(cache=True)`, but NUMBA_DISABLE_JIT does not apply: a kernel is not valid as plain Python."""
    kernel = registry.CPUDispatcher(function, targetoptions={"nopython": True, **options}, pipeline_class=_Compiler)
    kernel._cache = function.cache = _Cache(kernel)
    return kernel


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        """numba compiles its own `min`, `max` and the like on demand, which NUMBA_DISABLE_JIT would prevent."""
        disabled, config.DISABLE_JIT = config.DISABLE_JIT, False
        try:
            return super().compile_extra(function)
        finally:
            config.DISABLE_JIT = disabled

    def define_pipelines(self) -> Any:
        """numba tells symbols apart by counters, which each process starts afresh. Kernels that two processes had
        compiled for different grammars could share a symbol, and a third would run the one's code for the other."""
        identity = self.state.func_id
        identity.unique_id = identity.func.cache.key(self.state.args)
        return super().define_pipelines()


class _Cache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def key(self, signature: Any) -> str:
        arguments = [str(argument) for argument in sigutils.normalize_signature(signature)[0]]
        machine = self._kernel.targetctx.codegen().magic_tuple(), int(config.OPT), config.BOUNDSCHECK
        return hashlib.sha256(repr((_TOOLS, machine, _described(self._kernel), arguments)).encode()).hexdigest()[:32]

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._folder is None:
            return None
        path = self._folder / self._name(signature)
        try:
            contents = path.read_bytes()
        except OSError:
            return None
        checksum, code = contents[:CHECKSUM_BYTES], contents[CHECKSUM_BYTES:]
        if checksum != _checksum(path, code):
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._folder is None or result.library.has_dynamic_globals:  # addresses hold for one process only
            return
        path, code = self._folder / self._name(signature), serialize.dumps(result._reduce())
        draft = self._folder / f"{uuid.uuid4().hex}.kernel"
        with suppress(OSError):  # a full disk only means compiling again next time
            try:
                draft.write_bytes(_checksum(path, code) + code)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
            oldest_first = sorted(self._folder.glob("*.kernel"), key=lambda file: file.stat().st_mtime)
            for file in oldest_first[:-MOST_FILES]:
                file.unlink()

    def _name(self, signature: Any) -> str:
        return f"{self._kernel.__name__}-{self.key(signature)}.kernel"

    @cached_property
    def _folder(self) -> Path | None:
        """Where numba would keep it: in NUMBA_CACHE_DIR, beside the source, or in the user's cache folder."""
        try:
            return Path(caching.CompileResultCacheImpl(self._kernel.py_func).locator.get_cache_path())
        except RuntimeError:  # there is nowhere to write, so every start compiles
            return None


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _described(value: Any, names: Sequence[str] = ()) -> object:
    """All that numba builds in for a value: for a kernel, also the constants it reads and the kernels it calls.

    It is taken from memory, since the source files may have been replaced since they were imported.
    """
    if hasattr(value, "_numba_type_"):  # a kernel that has not been called yet
        value = value._numba_type_.dispatcher
    if isinstance(value, registry.CPUDispatcher):
        function, code = value.py_func, value.py_func.__code__
        used = [function.__globals__[name] for name in _names(code) if name in function.__globals__]
        used += [cell.cell_contents for cell in function.__closure__ or ()]
        parts = [_described(part, _names(code)) for part in (code, function.__defaults__, *used)]
        return function.__module__, function.__qualname__, sorted(value.targetoptions.items()), parts
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_described(constant) for constant in value.co_consts]
    if isinstance(value, ModuleType):
        return value.__name__, [_described(vars(value)[name]) for name in names if name in vars(value)]
    return pickle.dumps(value)


def _names(code: CodeType) -> list[str]:
    """The globals and attributes that a function names, with those of the functions inside it."""
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)]
    return [*code.co_names, *inner]
