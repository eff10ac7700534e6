"""Says in words on what, and with what, the figures were measured."""

import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from .race import Rules
from .toolchain import COMPILER

_PYTHON_PEERS = ("Devito", "lbmpy", "pystencils")


def processor() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def describe_conditions(rules: Rules) -> str:
    compiler = subprocess.check_output([COMPILER, "--version"], text=True).splitlines()[0]
    peers = ", ".join(f"{peer} {version(peer)}" for peer in _PYTHON_PEERS)
    on_one, on_all = rules.rooflines
    return (
        f"{processor()}, {rules.threads} threads; {compiler}; {peers}.\n"
        f"Tuning budget: {rules.budget}. Rounds: {rules.rounds}. On one thread and on all, the memory moves "
        f"{on_one.bytes_per_second / 1e9:.0f} and {on_all.bytes_per_second / 1e9:.0f} GB/s,\n"
        f"and the cores do {on_one.operations_per_second / 1e9:.0f} and {on_all.operations_per_second / 1e9:.0f} "
        "billion double-precision operations per second."
    )
