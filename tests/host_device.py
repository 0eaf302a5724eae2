"""A stand-in for a GPU.

It takes the code that numba's CUDA compiler hands to NVIDIA's, and runs it on the CPU, thread after thread.
Each kernel is also compiled to PTX and linked for an H100, which needs no GPU.
"""

import ctypes
import math
import re
from functools import cache, partial
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

import llvmlite.binding as llvm
import numba
import numpy as np

from islandsim.simulator.compiler.cuda import cuda
from islandsim.simulator.runner.backends.cuda import device

driver = cuda.cudadrv.driver

HOPPER = (9, 0)  # the compute capability of an H100
# The special registers from which a thread learns its number, and the global variable that stands for each.
REGISTERS = {"tid.x": "thread", "ctaid.x": "block", "ntid.x": "block_size"}


class Kernel(NamedTuple):
    ptx: str
    linked: list  # the kinds of code that numba gave to NVIDIA's linker, to make what a GPU loads
    linker_log: str
    engine: object  # LLVM's execution engine, with the code for the CPU
    name: str


def _for_the_host(text):
    """An LLVM module for the CPU, from the text of one for a GPU."""
    text = re.sub(r"^(target |!nvvm).*$", "", text, flags=re.MULTILINE)
    for register, variable in REGISTERS.items():
        name = f'@"llvm.nvvm.read.ptx.sreg.{register}"'
        text = re.sub(f"^declare.*{name}.*$", f"@{variable} = weak global i32 0", text, flags=re.MULTILINE)
        text = text.replace(f"call i32 {name}()", f"load i32, i32* @{variable}")
    text = re.sub(r"^.*llvm\.used.*$", "", text, flags=re.MULTILINE)
    return llvm.parse_assembly(re.sub(r" ?addrspace\(\d\)", "", text).replace("addrspacecast", "bitcast"))


def _link(library):
    """Link the kernel as numba does for a real GPU. Returns the kind of each input, and the linker's log."""
    with (
        mock.patch.object(driver, "Linker", wraps=driver.Linker) as linker,
        mock.patch.object(driver, "LinkerOptions", partial(driver.LinkerOptions, verbose=True)),
    ):
        library.get_cubin()
    (log,) = library._linkerinfo_cache.values()
    return [one.code_type for one in linker.call_args.args], log


@cache
def kernel_of(program):
    """The program's kernel, compiled by the product's own call with only the driver mocked."""
    hopper = SimpleNamespace(compute_capability=HOPPER)
    with (
        mock.patch("numba.cuda.dispatcher.get_current_device", lambda: hopper),
        mock.patch("numba.cuda.cudadrv.devices.get_context", lambda: SimpleNamespace(device=hopper)),
        mock.patch("numba.cuda.dispatcher._Kernel.bind"),
        mock.patch("islandsim.simulator.runner.backends.cuda.device.use_cache"),
    ):
        (compiled,) = device.compiled_kernel(program).overloads.values()
        library = compiled.library
        ptx = library.get_asm_str()
        linked, log = _link(library)
    module, *others = map(_for_the_host, library.llvm_strs)
    for other in others:
        module.link_in(other)
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return Kernel(ptx, linked, log, engine, compiled.entry_name)


def resource_usage(program):
    """The kernel's registers and bytes of local memory, as NVIDIA's linker reports them."""
    found = re.search(r"used (\d+) registers,.*?(\d+) stack", kernel_of(program).linker_log)
    return int(found[1]), int(found[2])


class HostDevice(device.Device):
    """Runs kernels on the CPU. `launches` lists the number of batches in each launch."""

    threads_to_fill = 64
    has_watchdog = False

    def __init__(self):
        self.launches = []

    def check_memory(self, program):
        pass

    def compile(self, program):
        kernel_of(program)

    def upload(self, array):
        copy = array.copy()
        return copy, copy.ctypes.data

    def launch(self, program, threads, inputs, outputs):
        kernel = kernel_of(program)
        words = []
        assert tuple(map(numba.typeof, (*inputs, *outputs))) == device.SIGNATURE.args
        for array in (*inputs, *outputs):  # as numba passes an array
            words += [0, 0, array.size, array.itemsize, array.ctypes.data, len(array), array.itemsize]
        call = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(words))(
            kernel.engine.get_function_address(kernel.name)
        )
        register = {
            name: ctypes.c_int32.from_address(kernel.engine.get_global_value_address(name))
            for name in REGISTERS.values()
        }
        register["block_size"].value = self.block_threads
        for block, thread in np.ndindex(math.ceil(threads / self.block_threads), self.block_threads):
            register["block"].value, register["thread"].value = block, thread
            call(*words)
        self.launches.append(len(inputs[0]))
