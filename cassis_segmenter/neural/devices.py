"""Checking that torch can use a device."""

import torch

from cassis_segmenter.errors import DeviceError


def torch_device(name: str) -> torch.device:
    """The device for `auto`, `cpu`, `cuda` or `cuda:N`."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = (
            "check the NVIDIA driver with nvidia-smi, and CUDA_VISIBLE_DEVICES"
            if torch.version.cuda
            else "this build of torch has no CUDA; install one that has"
        )
        raise DeviceError(f"torch finds no GPU for {name}: {cause}, or use --device cpu")
    index, count = int(name.partition(":")[2] or 0), torch.cuda.device_count()
    if index >= count:
        raise DeviceError(f"there is no {name}: use cuda:0 to cuda:{count - 1}, or --device cpu")
    return torch.device("cuda", index)


def cpu_has_bfloat() -> bool:
    """Whether this CPU multiplies bfloat16 itself. Emulating it is slower than float32."""
    found: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))
