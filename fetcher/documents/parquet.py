"""Parquet as JSON Lines. A worker reads it, as a file may lie about what it unpacks to."""

import json
import sys
from importlib.util import find_spec

import msgspec

from fetcher.documents import base, worker
from fetcher.documents.base import UnexpectedDocument

MAX_UNPACKED_BYTES = 64 * 2**20
MAX_MEMORY_BYTES = 512 * 2**20
MAX_CPU_SECONDS = 8
_ROWS_AT_ONCE = 1024


def json_lines_of(body: bytes) -> str:
    """Blocks for a while, so call it in a thread."""
    if not find_spec("pyarrow"):
        raise UnexpectedDocument("this is Parquet; to read it, run `pip install pyarrow`")
    # By default, Arrow and NumPy set aside more memory than the limit.
    output = worker.run(
        __name__, body, ARROW_DEFAULT_MEMORY_POOL="system", OPENBLAS_NUM_THREADS="1"
    )
    if output is None:
        limits = f"{MAX_CPU_SECONDS} s and {MAX_MEMORY_BYTES >> 20} MiB"
        raise UnexpectedDocument(f"the Parquet file cannot be read within the limits of {limits}")
    lines, problem = msgspec.msgpack.decode(output, type=tuple[str, str])
    if problem:
        raise UnexpectedDocument(problem)
    return lines


def _convert(body: bytes) -> str:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(body), pre_buffer=False)
    about = file.metadata
    base.refuse_too_many(about.num_rows * about.num_columns)
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    _refuse_large(sum(group.total_byte_size for group in groups))
    base.refuse_too_many(
        sum(group.column(n).num_values for group in groups for n in range(group.num_columns))
    )
    lines, size = [], 0
    for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
        # Widened directly, a 32-bit 0.1 would become 0.10000000149.
        columns = [
            each.cast(pa.string()).cast(pa.float64()) if each.type == pa.float32() else each
            for each in batch.columns
        ]
        for row in pa.record_batch(columns, names=batch.schema.names).to_pylist():
            lines.append(json.dumps(row, default=str))
            _refuse_large(size := size + len(lines[-1]))
    return "\n".join(lines)


def _refuse_large(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        limit = f"{MAX_UNPACKED_BYTES >> 20} MiB"
        raise UnexpectedDocument(f"the Parquet file unpacks to more than the limit of {limit}")


def _work() -> None:
    """The worker process: a file on stdin; its lines, or the reason for none, on stdout."""
    worker.limit_self(MAX_CPU_SECONDS, MAX_MEMORY_BYTES, heap_only=True)
    try:
        result = _convert(sys.stdin.buffer.read()), ""
    except UnexpectedDocument as error:
        result = "", str(error)
    except (OSError, ValueError, OverflowError, NotImplementedError) as error:
        result = "", f"not valid Parquet: {str(error)[:200]}"
    sys.stdout.buffer.write(msgspec.msgpack.encode(result))


if __name__ == "__main__":
    _work()
