"""Play on an NVIDIA GPU, from the source that the processor plays by. It needs the extra `cuda`."""
