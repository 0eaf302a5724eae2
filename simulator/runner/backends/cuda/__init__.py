"""Play on an NVIDIA GPU, from the same source as on the CPU. It needs the extra `cuda`.

backend.py decides which games each launch plays, launch.py packs them into arrays, program.py is the kernel
that plays them, and device.py talks to the driver.
"""
