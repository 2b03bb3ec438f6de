"""Relaxes a grid by a compiled step, which XLA may run as a graph."""

import os

# Tuning by trial would launch other kernels in each run.
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax  # noqa: E402
import numpy  # noqa: E402


@jax.jit
def step(grid):
    for axis in 0, 1, 0, 1, 0, 1:
        grid = jax.numpy.roll(grid, 1, axis) + jax.numpy.roll(grid, -1, axis)
        grid = grid / abs(grid).max()
    return grid


state = jax.device_put(numpy.random.default_rng(1).random((4096, 4096), numpy.float32))
for _ in range(200):
    state = step(state)
print(numpy.asarray(state).sum())
