"""Runs the kernel `square` 300 times, with 3 copies to the GPU and 5 back."""

import cupy
import numpy

square = cupy.ElementwiseKernel("float64 x", "float64 y", "y = x * x", "square")
arrays = [cupy.asarray(numpy.full(1 << 20, 2.0)) for _ in range(3)]
results = [square(array) for array in arrays for _ in range(100)]
print(sum(result.get().sum() for result in results[:5]))
