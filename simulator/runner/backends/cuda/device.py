"""The graphics card: compile for it, copy to and from it, and launch."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from islandsim.simulator.compiler.cache import use_cache
from islandsim.simulator.compiler.cuda import IS_SIMULATED, cuda, register_kernels
from islandsim.simulator.compiler.records import Array
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.backends.cuda.program import SIGNATURE, Program

BLOCK_THREADS = 128
BLOCKS_PER_PROCESSOR = 4  # which holds a thread to 128 registers
SIMULATED_THREADS = 4  # in a block, since each is a thread of Python's
MAX_THREAD_BYTES = 480 * 1024  # of the 512 KiB that CUDA gives a thread at most


@cache
def compiled(program: Program) -> Any:
    source = program.source()
    if IS_SIMULATED:
        warnings.filterwarnings("ignore", "overflow encountered in scalar")  # as random streams do, by design
        return cuda.jit(source)
    register_kernels()
    dispatcher = cuda.jit(source, launch_bounds=(BLOCK_THREADS, BLOCKS_PER_PROCESSOR))
    use_cache(dispatcher)
    dispatcher.compile(SIGNATURE)
    return dispatcher


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise OSError(
            f"The GPU failed: {type(error).__name__}: {reason}. Check its driver and its free memory, "
            "or leave --device out."
        ) from error


class Device:
    def __init__(self) -> None:
        if not cuda.is_available():
            raise InputError(
                "--device cuda found no NVIDIA GPU with a working driver (nvidia-smi lists them). "
                "Leave --device out to play on the processor."
            )
        self.block = SIMULATED_THREADS if IS_SIMULATED else BLOCK_THREADS

    @property
    def wave(self) -> int:
        """As many threads as give each of its processors one block."""
        return self.block * (1 if IS_SIMULATED else cuda.get_current_device().MULTIPROCESSOR_COUNT)

    def compile(self, program: Program) -> None:
        if program.locals.itemsize > MAX_THREAD_BYTES:
            raise InputError(
                f"One game of these rules and policies takes {program.locals.itemsize // 1024} KB, which is "
                "too much for a GPU's thread. Leave --device out."
            )
        self._build(program)

    def _build(self, program: Program) -> None:
        with _explained():
            compiled(program)

    def hold(self, array: Array) -> tuple[object, int]:
        """A copy on the card, which lasts as long as the object does, and its address there."""
        with _explained():
            held = cuda.to_device(array)
        return held, held.ctypes.data if IS_SIMULATED else held.__cuda_array_interface__["data"][0]

    def launch(
        self, program: Program, threads: int, inputs: Sequence[Array], outputs: Sequence[Array]
    ) -> None:
        """Run the kernel on copies of the arrays, wait for it, and copy the outputs back."""
        with _explained():
            arrays = [cuda.to_device(array) for array in (*inputs, *outputs)]
            compiled(program)[-(-threads // self.block), self.block](*arrays)
            for array, output in zip(arrays[len(inputs) :], outputs, strict=True):
                array.copy_to_host(output)
