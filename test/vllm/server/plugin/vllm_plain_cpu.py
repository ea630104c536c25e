def platform():
    return "vllm_plain_cpu_platform.PlainCpu"


def kernels():
    import vllm_plain_cpu_kernels  # noqa: F401
