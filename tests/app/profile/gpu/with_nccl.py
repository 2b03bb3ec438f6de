"""Sends an array to itself 20 times through NCCL, with a kernel of its own in between."""

import os

os.environ |= {"NCCL_SOCKET_IFNAME": "lo", "NCCL_IB_DISABLE": "1", "NCCL_RAS_ENABLE": "0"}

import cupy  # noqa: E402
from cupy.cuda import nccl  # noqa: E402

ring = nccl.NcclCommunicator(1, nccl.get_unique_id(), 0)
sent, received = cupy.zeros(1 << 24, "f"), cupy.zeros(1 << 24, "f")
for _ in range(20):
    nccl.groupStart()
    ring.send(sent.data.ptr, sent.size, nccl.NCCL_FLOAT32, 0, 0)
    ring.recv(received.data.ptr, sent.size, nccl.NCCL_FLOAT32, 0, 0)
    nccl.groupEnd()
    cupy.add(received, 1, out=sent)
print(int(sent[-1].get()))
