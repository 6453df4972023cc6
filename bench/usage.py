"""What a process has used, on Linux."""

import ctypes
import os
import time
from pathlib import Path

MEGABYTE = 1 << 20


def cpu_seconds(pid: int) -> float:
    """Of all its threads, in user space and in the kernel. /proc has this only in steps of 10 ms."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def resident_megabytes(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / MEGABYTE


def peak_megabytes(pid: int) -> float:
    """The most that it has had resident."""
    kilobytes = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return int(kilobytes) * 1024 / MEGABYTE
