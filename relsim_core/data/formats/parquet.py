"""A Parquet file as rows of text."""

import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relsim_core.data import limits
from relsim_core.data.formats.json_files import cell_text
from relsim_core.data.formats.table_files import CellTable
from relsim_core.errors import RelSimError


def read_parquet(name: str, content: bytes) -> CellTable:
    table = CellTable(name, "Parquet", named=True)
    try:
        source = _opened(name, content)
        columns = [column for column in source.schema_arrow.names if not column.startswith("__index_level")]
        class_names = _class_names(source.schema_arrow.metadata or {})
        table.add("the header", list(columns))
        arrays = source.read(columns).columns
        limits.check_unpacked_size(name, sum(_unpacked_size(chunk) for array in arrays for chunk in array.chunks))
        cells = [[x if type(x) is str else cell_text(x) for x in _plain(array).to_pylist()] for array in arrays]
        for i, column in enumerate(columns):
            if names := class_names.get(column):
                cells[i] = [names.get(cell, cell) for cell in cells[i]]
        for number, row in enumerate(zip(*cells, strict=True), 1):
            table.add(f"row {number}", list(row))
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise RelSimError(f"{name} is a damaged Parquet file ({error}).") from error
    return table


def _opened(name: str, content: bytes) -> pq.ParquetFile:
    """With its dictionaries left packed: one long string that every row uses would fill the memory."""
    metadata = pq.read_metadata(pa.BufferReader(content))
    limits.check_record_count(name, metadata.num_rows)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(i) for group in groups for i in range(group.num_columns)]
    limits.check_count(name, sum(chunk.num_values for chunk in chunks), limits.MAX_CELLS, "cells")
    limits.check_unpacked_size(name, sum(chunk.total_uncompressed_size for chunk in chunks))
    packed = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    return pq.ParquetFile(pa.BufferReader(content), read_dictionary=sorted(packed))


def _unpacked_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    return _unpacked_size(array.values) if pa.types.is_nested(array.type) else array.nbytes


def _plain(array: pa.ChunkedArray) -> pa.ChunkedArray:
    return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[str, str]]:
    """By column, the names that Hugging Face stores for its numbered labels, among which -1 is no label."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        column: {"-1": "", **{str(i): label for i, label in enumerate(feature["names"])}}
        for column, feature in features.items()
        if isinstance(feature, dict) and isinstance(feature.get("names"), list)
    }
