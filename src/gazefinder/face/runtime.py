"""Runs Google's face networks on LiteRT."""

import os
import struct
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from flatbuffers.table import Table

from gazefinder.errors import SetupError
from gazefinder.values import Floats, Image

_stderr_lock = threading.Lock()


@contextmanager
def _native_stderr_muted() -> Iterator[None]:
    """LiteRT announces its delegate from C++, and has no setting against that."""
    if sys.stderr is None:
        yield
        return
    with _stderr_lock, Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


def _with_outputs(content: bytes, tensors: tuple[int, ...]) -> bytes:
    """A network file whose graph also gives these tensors. Asking LiteRT to keep them turns its fast kernels off."""
    subgraphs_slot = outputs_slot = 8  # The third field of the schema's Model, and of its SubGraph.
    model = Table(content, struct.unpack_from("<I", content)[0])
    graph = Table(content, model.Indirect(model.Vector(model.Offset(subgraphs_slot))))
    field = graph.Offset(outputs_slot)
    outputs = (*struct.unpack_from(f"<{graph.VectorLen(field)}i", content, graph.Vector(field)), *tensors)
    edited = bytearray(content) + bytes(-len(content) % 4)
    struct.pack_into("<I", edited, graph.Pos + field, len(edited) - graph.Pos - field)
    return bytes(edited + struct.pack(f"<I{len(outputs)}i", len(outputs), *outputs))


class Network:
    """One network on one thread: these are too small to gain from more."""

    def __init__(self, name: str, inner_tensors: tuple[int, ...] = ()) -> None:
        path = Path(os.environ.get("GAZEFINDER_NETWORKS") or Path(__file__).with_name("networks"), f"{name}.tflite")
        try:
            with _native_stderr_muted():
                content = _with_outputs(path.read_bytes(), inner_tensors)
                self._interpreter = Interpreter(model_content=content, num_threads=1)
                self._interpreter.allocate_tensors()
        except (OSError, ValueError, TypeError, struct.error) as error:
            raise SetupError(f"cannot load {path}; install gazefinder again, or check GAZEFINDER_NETWORKS") from error
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [details["index"] for details in self._interpreter.get_output_details()]

    def run(self, image: Image, gain: float = 1 / 255, offset: float = 0.0) -> list[Floats]:
        """The outputs for an RGB picture of the network's own size, whose values are scaled and shifted first."""
        np.multiply(image, np.float32(gain), out=self._input()[0])
        if offset:
            self._input()[0] += np.float32(offset)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
