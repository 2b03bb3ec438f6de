"""Trains a transformer of 6 layers on batches from two loader processes.

usage: training.py STEPS [WIDTH] [own | turns]
Prints the seconds of a step, for each ten. With `own`, PyTorch's profiler counts the kernels and
copies. With `turns`, each ten wait for a line of input.
"""

import contextlib
import sys
import time

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

BATCH, LENGTH, WORDS, STEPS_A_TIMING = 32, 256, 8192, 10


def train(steps, width, turns):
    torch.manual_seed(1)
    text = torch.randint(WORDS, (steps * BATCH, LENGTH + 1))
    loader = DataLoader(TensorDataset(text), BATCH, num_workers=2, pin_memory=True)
    layer = nn.TransformerEncoderLayer(width, width // 64, 4 * width, batch_first=True)
    encoder = nn.TransformerEncoder(layer, 6)
    model = nn.Sequential(nn.Embedding(WORDS, width), encoder, nn.Linear(width, WORDS)).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    start = time.perf_counter()
    for step, (batch,) in enumerate(loader):
        words = batch.cuda(non_blocking=True)
        with torch.cuda.nvtx.range("step"):
            with torch.autocast("cuda", torch.bfloat16):
                guess = model(words[:, :-1])
                loss = nn.functional.cross_entropy(guess.flatten(0, 1), words[:, 1:].flatten())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        if step % STEPS_A_TIMING == STEPS_A_TIMING - 1:
            loss.item()
            print((time.perf_counter() - start) / STEPS_A_TIMING, flush=True)
            if turns:
                input()
            start = time.perf_counter()


def main():
    own = "own" in sys.argv
    numbers = [int(word) for word in sys.argv[1:] if word.isdigit()]
    watched = [torch.profiler.ProfilerActivity.CUDA]
    with torch.profiler.profile(activities=watched) if own else contextlib.nullcontext() as trace:
        train(numbers[0], numbers[1] if len(numbers) > 1 else 768, "turns" in sys.argv)
    if own:
        names = [e.name for e in trace.events() if e.device_type == torch.autograd.DeviceType.CUDA]
        copies = sum(name.startswith("Memcpy") for name in names)
        fills = sum(name.startswith("Memset") for name in names)
        print(len(names) - copies - fills, "kernels,", copies, "copies")


if __name__ == "__main__":
    main()
