"""NumPy's .npz: each array is a column, and a matrix a column of vectors."""

import math
import zipfile
from collections import Counter
from typing import Any

import numpy as np
from numpy.lib import format as npy

from reportgen.errors import InputError, quoted
from reportgen.inputs.readers.packing import check_unpacked_size
from reportgen.inputs.readers.reader import ListedReader, Reader, array_column
from reportgen.inputs.table.names import CLASS_LISTS, folded


def open_arrays(name: str, archive: zipfile.ZipFile) -> Reader:
    """A reader of the arrays that have a value for each row. None is ever unpickled."""
    check_unpacked_size(name, archive, "Save the table as Parquet.")
    headers = {p.removesuffix(".npy"): _header(name, archive, p) for p in archive.namelist()}
    shapes = {key: shape for key, (shape, _) in headers.items() if shape}
    if not shapes:
        raise InputError(f"{name}: it holds no array with a value for each row.")

    def load(key: str) -> Any:
        if headers[key][1].hasobject:
            raise InputError(
                f"{name}: the array {quoted(key)} holds Python objects, which are pickled and can"
                " run code when opened. Save it as numbers or text, with .astype(str)."
            )
        with archive.open(f"{key}.npy") as stream:
            array = npy.read_array(stream, allow_pickle=False)
        return array.astype(array.dtype.newbyteorder("="), copy=False)

    # Arrays of other lengths, such as the classes' names or a loss by epoch, are no columns.
    lengths = Counter(shape[0] for shape in shapes.values())
    rows = max(lengths, key=lambda length: (lengths[length] > 1, length))
    keys = [key for key, shape in shapes.items() if shape[0] == rows]
    reader = ListedReader(
        name,
        keys,
        lambda at: array_column(f"{name}: the array {quoted(keys[at])}", load(keys[at])),
        lambda row: f"{name}, position {row}",
        unread={key for key in keys if headers[key][1].hasobject or len(shapes[key]) > 2},
    )
    for key, shape in shapes.items():
        if key not in keys and folded(key) in CLASS_LISTS and len(shape) == 1:
            for each in (each for each in keys if shapes[each][1:] == shape):
                reader.vector_classes[each] = load(key).astype(str).tolist()
    return reader


def _header(name: str, archive: zipfile.ZipFile, part: str) -> tuple[tuple[int, ...], Any]:
    """An array's shape and type, checked against its size so that no memory is claimed for more."""
    try:
        with archive.open(part) as stream:
            is_first = npy.read_magic(stream) == (1, 0)
            read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            shape, _, dtype = read(stream)
            size = archive.getinfo(part).file_size - stream.tell()
    except ValueError:
        size = -1
    if size < 0 or not (dtype.hasobject or math.prod(shape) * np.dtype(dtype).itemsize == size):
        raise InputError(f"{name}: its array {quoted(part)} is cut off or corrupt.")
    return shape, dtype
