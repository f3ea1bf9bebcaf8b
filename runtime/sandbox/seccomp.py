"""The system-call filter that both Linux sandboxes share. It closes what mounts and Landlock leave open."""

from __future__ import annotations

import errno
import os
import struct
from typing import NamedTuple

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
"""The kernel's audit number for each processor that the filter knows, in the order of the numbers below."""

Call = tuple[int | None, int | None]
"""A system call's number on each of the processors."""

_REFUSED: dict[str, Call] = {
    # Metadata, which Landlock does not guard, and which even a read-only tree lets an owner change on /dev/null.
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    # Other processes of the same user.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "setpriority": (141, 140),
    "ioprio_set": (251, 30),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "migrate_pages": (256, 238),
    "move_pages": (279, 239),
    # What the kernel shares between processes, and keeps after they end.
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semtimedop": (220, 192),
    "semctl": (66, 191),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Ways to watch the rest of the machine, to regain rights, or to hold memory that no limit counts.
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "unshare": (272, 97),
    "setns": (308, 268),
    "memfd_create": (319, 279),
}
_NETWORK: dict[str, Call] = {"socket": (41, 198), "connect": (42, 203), "bind": (49, 200)}
_LEAVING: dict[str, Call] = {"setsid": (112, 157), "setpgid": (109, 154)}
_SIGNALS: dict[str, Call] = {
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}
_SOCKETPAIR, _CLONE, _PRLIMIT, _IOCTL, _FCNTL = (53, 199), (56, 220), (302, 261), (16, 29), (72, 25)
_OPEN, _OPENAT, _TRUNCATE, _FALLOCATE = (2, None), (257, 56), (76, 45), (285, 47)

_FIRST_RECENT = 424
"""Calls from this number on, io_uring among them, are the same on every processor, and programs do without them."""
_RECENT_ALLOWED = (436, 439)  # close_range, faccessat2
_HARMLESS_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ, FION{READ,BIO,CLEX}, FIOCLEX
_NEW_NAMESPACES = 0x7E020000
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_SOCK_STREAM, _SOCK_TYPE = 1, 0xF

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _FAIL, _KILL = 0x7FFF0000, 0x00050000, 0x80000000


class _Step(NamedTuple):
    code: int
    value: int
    skip_if_true: int = 0
    skip_if_false: int = 0


def program(machine: str, *, signals: bool = False, truncation: bool = False) -> bytes:
    """The filter as classic BPF. `signals` and `truncation` forbid those too, for a Landlock too old to do it."""
    refuse = _FAIL | errno.EPERM
    rules = [(call, _always(refuse)) for call in _REFUSED.values()]
    rules += [(call, _always(_FAIL | errno.ENETUNREACH)) for call in _NETWORK.values()]
    # These report success and do nothing, so a would-be daemon runs on inside the group that is killed at the end.
    rules += [(call, _always(_FAIL)) for call in _LEAVING.values()]
    rules += [
        # asyncio needs a connected pair. A pair of datagram sockets could send to any address.
        (_SOCKETPAIR, _by_argument(1, [_SOCK_STREAM], _ALLOW, refuse, mask=_SOCK_TYPE)),
        (_CLONE, _by_argument(0, [0], _ALLOW, refuse, mask=_NEW_NAMESPACES)),
        (_PRLIMIT, _by_argument(0, [0], _ALLOW, refuse)),
        (_IOCTL, _by_argument(1, [*_HARMLESS_IOCTLS], _ALLOW, _FAIL | errno.ENOTTY)),
        (_FCNTL, _by_argument(1, [_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE], refuse, _ALLOW)),
        # It can fill a disk between two looks at the scratch space.
        (_FALLOCATE, _always(_FAIL | errno.EOPNOTSUPP)),
    ]
    if signals:
        rules += [(call, _always(refuse)) for call in _SIGNALS.values()]
    if truncation:
        unwritable = [os.O_TRUNC | os.O_RDONLY, os.O_TRUNC | os.O_ACCMODE]
        rules += [
            (call, _by_argument(flags, unwritable, refuse, _ALLOW, mask=os.O_TRUNC | os.O_ACCMODE))
            for call, flags in ((_OPEN, 1), (_OPENAT, 2))
        ]
        rules.append((_TRUNCATE, _always(refuse)))
    rules += [((number, number), _always(_ALLOW)) for number in _RECENT_ALLOWED]

    column = list(MACHINES).index(machine)
    steps = [_Step(_LOAD, 4), _Step(_IF_EQUAL, MACHINES[machine], 1), *_always(_KILL), _Step(_LOAD, 0)]
    for call, body in rules:
        if (number := call[column]) is not None:
            steps += [_Step(_IF_EQUAL, number, 0, len(body)), *body]
    steps += [_Step(_IF_AT_LEAST, _FIRST_RECENT, 0, 1), *_always(_FAIL | errno.ENOSYS), *_always(_ALLOW)]
    return b"".join(struct.pack("HBBI", code, true, false, value) for code, value, true, false in steps)


def _always(result: int) -> list[_Step]:
    return [_Step(_RETURN, result)]


def _by_argument(index: int, values: list[int], listed: int, otherwise: int, mask: int = 0xFFFFFFFF) -> list[_Step]:
    """Decide by the low half of one argument, which is all that the kernel reads of these."""
    tests = [_Step(_IF_EQUAL, value, len(values) - place) for place, value in enumerate(values)]
    return [_Step(_LOAD, 16 + 8 * index), _Step(_AND, mask), *tests, *_always(otherwise), *_always(listed)]
