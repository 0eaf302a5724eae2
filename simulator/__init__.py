"""The games' rules as compiled kernels, and the runner that plays them."""
