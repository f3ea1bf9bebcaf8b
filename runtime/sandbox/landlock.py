"""A program that confines itself with Landlock and a seccomp filter, then becomes the command that it was given.

Usage: python -I -S landlock.py ABI FILTER_FD [read|list|write PATH]... -- COMMAND...

It is a program of its own because the server has threads, and so cannot safely run code between fork and exec.
"""

from __future__ import annotations

import ctypes
import os
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH = 1, 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 1 << 1, 1 << 2, 1 << 3, 1 << 14
_MAKE_DEVICES = 1 << 6 | 1 << 11
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_GRANTS = {"read": _EXECUTE | _READ_FILE | _READ_DIR, "list": _READ_DIR, "write": ~_MAKE_DEVICES}
_ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
_SET_NO_NEW_PRIVS, _SET_SECCOMP, _FILTER_MODE = 38, 22, 2
_CAPABILITIES_V3 = 0x20080522

TRUNCATION_ABI = 3
SIGNALS_ABI = 6

_libc = ctypes.CDLL(None, use_errno=True)


def kernel_abi() -> int:
    """The version of Landlock that the kernel offers. Raises OSError where it has none."""
    return _call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION)


def install_filter(program: bytes) -> None:
    steps = ctypes.create_string_buffer(program)
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("prctl", _SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(program) // 8, ctypes.addressof(steps)))


def _restrict(abi: int, grants: list[tuple[str, str]]) -> None:
    handled = (1 << {1: 13, 2: 14}.get(abi, 15)) - 1
    attributes = struct.pack("QQQ", handled, 0, _ABSTRACT_SOCKETS_AND_SIGNALS if abi >= SIGNALS_ABI else 0)
    ruleset = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for grant, path in grants:
        if os.path.exists(path):
            rights = _GRANTS[grant] & handled & (~0 if os.path.isdir(path) else _FILE_RIGHTS)
            descriptor = os.open(path, os.O_PATH)
            _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
            os.close(descriptor)
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)


def _drop_capabilities() -> None:
    # With no_new_privs set, not even root gets them back by running a program.
    _call("capset", struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))


def _call(function: str, *arguments: int | bytes) -> int:
    result = _libc[function](*(ctypes.c_long(value) if isinstance(value, int) else value for value in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _main(abi: str, filter_descriptor: str, *rest: str) -> None:
    split = rest.index("--")
    with open(int(filter_descriptor), "rb") as file:
        program = file.read()
    _restrict(int(abi), list(zip(rest[:split:2], rest[1:split:2], strict=True)))
    _drop_capabilities()
    install_filter(program)
    os.execv(rest[split + 1], rest[split + 1 :])


if __name__ == "__main__":
    _main(*sys.argv[1:])
