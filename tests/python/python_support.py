"""What the Python package's tests share. The kernels are one program, since each build takes a second."""

import time

import numpy as np

KERNELS = """
__kernel void copy(__global const double* x, __global double* y, long count) {
  for (long i = 0; i < count; ++i) y[i] = x[i];
}
__kernel void mixed(__global long* big, __global float* small, ulong add, float2 by, __local int* spare) {
  big[0] += add;
  small[0] = small[0] * by.x + by.y;
  printf("added\\n");
}
typedef struct { int id; double mass; } Body;
__kernel void opaque(__global Body* bodies, Body extra, __global half* halves) {
  bodies[1].id += extra.id;
  bodies[1].mass += extra.mass;
  vstore_half(vload_half(0, halves) * 2, 1, halves);
}
__kernel void advance(__global const double* u, __global double* v, int step, int global_size) {
  v[0] = u[0] + step + global_size;
}
__kernel void spin(__global volatile double* x, int forever) {
  x[0] = -1;
  while (forever) x[0] += 1;
}
"""

# Elements of float64 for each way that an array travels: JSON, base64, a socket, shared memory.
SIZES = (6, 6_000, 60_000, 600_000)

# The service closes a shared area that has gone unused for so long.
IDLE_SECONDS = 10


def despite_stalls(attempt):
    """Tries again where a failure took long enough for an area to expire. Any faster failure stands."""
    for _ in range(2):
        began = time.monotonic()
        try:
            return attempt()
        except Exception:
            if time.monotonic() - began < IDLE_SECONDS:
                raise
    return attempt()


def numbered(count):
    """Three columns, with no two elements alike."""
    return np.arange(1.0, count + 1).reshape(-1, 3)


def disguises(array):
    """The same values as they may lie in memory."""
    wide = np.repeat(array, 2, axis=1)
    unaligned = np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
    return {
        "plain": array,
        "by columns": np.asfortranarray(array),
        "strided": wide[:, ::2],
        "backwards": array[::-1].copy()[::-1],
        "big-endian": array.astype(">f8"),
        "big-endian by columns": array.astype(">f8", order="F"),
        "big-endian integers": array.astype(">i4"),
        "unaligned and read-only": unaligned,
    }


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
