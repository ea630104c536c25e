from vllm.platforms.cpu import CpuPlatform
from vllm.platforms.interface import CpuArchEnum


class PlainCpu(CpuPlatform):
    """vLLM's CPU platform on no particular architecture, which selects its Triton-free model runner."""

    @classmethod
    def get_cpu_architecture(cls):
        return CpuArchEnum.OTHER

    @classmethod
    def import_kernels(cls):
        pass
