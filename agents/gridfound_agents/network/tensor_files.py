"""Safetensors files that carry a description, a format version and a checksum."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from gridfound_env.plumbing.files import PathLike, user_path, write_atomically

Tensors = Mapping[str, NDArray[Any]]

VERSIONS = {"weights": 1, "checkpoint": 2}
_KEY = "gridfound"


def write_tensors(path: PathLike, kind: str, tensors: Tensors, about: dict[str, Any]) -> None:
    tensors = as_float32(tensors)
    about = json.loads(json.dumps({"format": kind, "version": VERSIONS[kind], **about}))
    about["checksum"] = _checksum(tensors, about)
    write_atomically(path, safetensors.numpy.save(tensors, {_KEY: json.dumps(about)}))


def as_float32(tensors: Tensors) -> dict[str, Any]:
    return {name: np.asarray(value, np.float32, order="C") for name, value in tensors.items()}


def read_tensors(path: PathLike, kind: str, limit: int) -> tuple[Tensors, dict[str, Any]]:
    """The tensors and description of a file of at most `limit` bytes."""
    source = user_path(path)
    try:
        if not source.is_file():
            raise ValueError("there is no such file")
        if source.stat().st_size > limit:
            raise ValueError(f"it is larger than the limit of {limit:,} bytes")
        with safetensors.safe_open(source, "numpy") as file:
            about, names = _description(file.metadata(), kind), file.keys()
            if any(file.get_slice(name).get_dtype() != "F32" for name in names):
                raise ValueError("its tensors are not all float32")
            tensors = {name: file.get_tensor(name) for name in names}
        if about.pop("checksum", None) != _checksum(tensors, about):
            raise ValueError("its checksum does not match, so it has been edited or damaged")
    except safetensors.SafetensorError as error:
        cause = f"it is truncated, damaged or not a safetensors file ({str(error)[:200]})"
        raise ValueError(f"cannot read the {kind} {source}: {cause}") from None
    except (ValueError, OSError) as error:
        raise ValueError(f"cannot read the {kind} {source}: {error}") from None
    return tensors, about


def _description(metadata: dict[str, str] | None, kind: str) -> dict[str, Any]:
    try:
        about = json.loads((metadata or {})[_KEY])
        found, version = about["format"], about["version"]
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError("`gridfound train` did not write it, or it is damaged") from None
    if found != kind:
        raise ValueError(f"its format is {str(found)[:40]!r}, not {kind!r}")
    if version not in range(1, (newest := VERSIONS[kind]) + 1):
        raise ValueError(f"its version is {str(version)[:40]}, and this release reads {newest}")
    return about


def _checksum(tensors: Tensors, about: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(about, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(f"{name}{tensors[name].shape}".encode())
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def under(heading: str, tensors: Tensors) -> Tensors:
    """Those named `heading/NAME`, by NAME."""
    named = ((name.partition("/"), value) for name, value in tensors.items())
    return {name: value for (head, _, name), value in named if head == heading}
