"""What frameworks return, as NumPy arrays: tensors, and lists of them. None is imported."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError, option


def as_array(values: Any) -> NDArray[Any]:
    """A tensor on any device, with or without a gradient, or whatever else NumPy can read."""
    if hasattr(values, "detach"):  # PyTorch's
        values = values.detach().cpu()
        values = values.to_dense() if getattr(values, "is_sparse", False) else values
        is_short = values.is_floating_point() and values.element_size() < 4
        values = values.float() if is_short else values
    array = np.asarray(values)
    # JAX and TensorFlow hand over bfloat16 as a type that NumPy knows only as bytes.
    is_foreign = array.dtype.kind == "V" and "float" in array.dtype.name
    return array.astype(np.float32) if is_foreign or array.dtype == np.float16 else array


def _is_array(value: Any) -> bool:
    return hasattr(value, "__array__") and not isinstance(value, np.generic)


def _pieces(values: Any) -> list[NDArray[Any]] | None:
    """For a list of arrays or tensors, or a list of pairs of scores that was made one array."""
    if (
        isinstance(values, np.ndarray)
        and values.shape[2:] == (2,)
        and len(values) < values.shape[1]
    ):
        return list(values)
    is_list = isinstance(values, list | tuple) and values and _is_array(values[0])
    return list(map(as_array, values)) if is_list and all(map(_is_array, values)) else None


def joined(arguments: Mapping[Any, Any], has_classes: bool) -> dict[Any, Any]:
    """Each list of arrays among the arguments, as one array with a row for each case.

    Its items may be rows, batches of rows, or the outputs of a MultiOutputClassifier. All the
    arguments have equally many rows, which tells those apart.
    """
    lists = {key: pieces for key, values in arguments.items() if (pieces := _pieces(values))}
    if not lists:
        return {}
    lengths = [set(_readings(pieces)) for pieces in lists.values()]
    lengths += [{_length(v)} for key, v in arguments.items() if key not in lists and _length(v)]
    possible = set.intersection(*lengths)
    labels = lists.get("label", [])
    if len(possible) > 1 and labels and all(each[0].ndim == 1 for each in lists.values()):
        flat = np.concatenate(labels)
        if len(set(map(len, labels))) == 1 and np.isin(flat, (0, 1)).all():
            if not (has_classes or all(each.sum() == 1 for each in labels)):
                raise InputError(
                    f"label is a list of {len(labels):,} arrays of {len(labels[0]):,} values, which"
                    " may be batches, or rows with several labels. Concatenate batches, as with"
                    f" torch.cat. Stack rows, or name their labels with {option('classes')}."
                )
            possible = {len(labels)}
    found = {}
    for key, pieces in lists.items():
        readings = _readings(pieces)
        # Where no length fits, the likeliest reading gets the error about lengths.
        found[key] = readings[max(possible or readings)](str(key), pieces)
    return found


def _length(values: Any) -> int:
    if shape := getattr(values, "shape", None):
        return int(shape[0])
    return len(values) if isinstance(values, Sized) and shape is None else 0


def _readings(pieces: list[NDArray[Any]]) -> dict[int, Any]:
    """By the number of rows that it gives, each way to join the pieces."""
    found: dict[int, Any] = {}
    if max(each.ndim for each in pieces) < 2:
        found[len(pieces)] = _rows
    elif len(pieces) > 1 and {each.shape[:-1] for each in pieces} == {(len(pieces[0]),)}:
        found[len(pieces[0])] = _outputs
    # A batch of one may have been squeezed.
    return found | {sum(len(each) if each.ndim else 1 for each in pieces): _batches}


def _rows(role: str, pieces: Sequence[NDArray[Any]]) -> Any:
    if len({each.shape for each in pieces}) == 1 and pieces[0].dtype.kind in "fiub":
        return np.stack(pieces)
    return [each.tolist() for each in pieces]


def _batches(role: str, pieces: Sequence[NDArray[Any]]) -> NDArray[Any]:
    arrays = [np.atleast_1d(each) for each in pieces]
    if len(shapes := {each.shape[1:] for each in arrays}) > 1:
        raise InputError(f"{role}: its batches have rows of the shapes {sorted(shapes)}.")
    return np.concatenate(arrays)


def _outputs(role: str, pieces: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """A label that was absent in all of training has only that class's column, which is all 1."""
    if (width := max(each.shape[1] for each in pieces)) > 2:
        raise InputError(
            f"{role} has an output with {width} classes, but each of several labels has two."
            " Evaluate that output on its own."
        )
    unseen = [each.shape[1] == 1 and (each == 1).all() for each in pieces]
    return np.stack([each[:, -1] * (not no) for each, no in zip(pieces, unseen, strict=True)]).T
