"""Records from Parquet, a batch at a time."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader, FileIO
from typing import IO

import pyarrow
import pyarrow.parquet

from ..errors import InputError
from .columns import Columns, Record, column_key

_BATCH_ROWS = 64


def parquet_records(file: BufferedReader, columns: Columns) -> Iterator[Record]:
    with ExitStack() as stack:
        source: IO[bytes] = file
        if not (isinstance(file.raw, FileIO) and file.seekable()):
            # Parquet is read from its end, which a pipe or a gzip stream does not allow.
            source = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, source)
        try:
            table = pyarrow.parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            if missing := columns.missing(list(map(column_key, table.schema_arrow.names))):
                raise InputError(missing)
            batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield columns.record(number, "row", row.copy)
        except pyarrow.ArrowException as error:
            raise InputError(str(error).partition("\n")[0]) from error
