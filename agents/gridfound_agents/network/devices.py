"""Where a network runs, and in what precision."""

from typing import Any

import torch
from torch import Tensor, nn

from gridfound_env.plumbing.checks import choose
from gridfound_env.plumbing.notices import notice

ROW_MULTIPLE = 32


def find_device(name: str, local_rank: int = 0) -> torch.device:
    """The workers on a machine take its cards in turn, unless one is named."""
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    name = name.strip().lower()
    if name.startswith("cuda") and not cards:
        raise ValueError("torch finds no CUDA device here: use --device cpu")
    name = choose(name, ("auto", "cpu", "cuda", *cards), "device")
    if name == "cpu" or not cards:
        return torch.device("cpu")
    card = name if name in cards else cards[local_rank % len(cards)]
    try:
        # Torch also counts cards whose driver or architecture it does not support.
        torch.ones(1, device=card).add(1).item()
    except (RuntimeError, AssertionError) as error:
        problem = f"torch counts {card} but cannot use it ({str(error).splitlines()[0]})"
        if name != "auto":
            raise ValueError(f"{problem}: use --device cpu") from None
        notice(f"{problem}, so training is on the CPU")
        return torch.device("cpu")
    return torch.device(card)


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, and otherwise float32."""
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_fast else torch.float32


def padded(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """With zeros added, if need be: oneDNN compiles a bfloat16 kernel for every new shape."""
    missing = 0 if dtype == torch.float32 else -len(rows) % ROW_MULTIPLE
    return torch.cat([rows, rows.new_zeros(missing, *rows.shape[1:])]) if missing else rows


def linear(layer: Any, values: Tensor) -> Tensor:
    """A linear layer with float32 weights, worked out in the type of `values`."""
    if values.dtype == torch.float32:
        return (values @ layer.weight.T).add_(layer.bias)
    return nn.functional.linear(values, layer.weight.to(values.dtype), layer.bias.to(values.dtype))
