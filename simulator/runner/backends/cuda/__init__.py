"""Play on an NVIDIA GPU, from the same source as on the CPU. It needs the extra `cuda`."""
