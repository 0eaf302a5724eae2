"""How kernels are written and compiled. All code that touches numba's or LLVM's insides is here."""
