"""numba's disk cache, kept from ever handing a kernel the wrong machine code. This leans on numba's internals."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from numba.core import caching, sigutils, types


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


_SHARED_KERNELS = _hashed(Path(__file__).with_name("compiled.py").read_bytes())

# numba's symbols name a record type by a per-process counter. Kernels that separate runs had compiled for different
# grammars could then share a symbol, and a process that loaded both would run the first one's code for the second.
cast(Any, types.Record).mangling_args = property(lambda record: (f"Record{_hashed(record.name.encode())}", ()))


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Two processes that save at the same moment can file one signature's code under another."""
        found = super().load_overload(sig, target_context)
        return found if found and found.signature.args == tuple(sigutils.normalize_signature(sig)[0]) else None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk only means compiling again next time
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[object, ...]:
        """numba watches only a kernel's own file, though it also builds in the shared kernels that it calls."""
        return *super()._index_key(sig, codegen), _SHARED_KERNELS
