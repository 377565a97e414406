"""A matrix product on the GPU. The timer waits for the device, so no synchronize is needed."""

import torch


def product(size: int, precision: str, gpu: str):
    generator = torch.Generator().manual_seed(0)
    matrices = torch.rand(2, size, size, generator=generator)
    left, right = matrices.to("cuda", getattr(torch, precision))
    print(f"asked for {gpu}, and got {torch.cuda.get_device_name()}")
    return lambda: left @ right
