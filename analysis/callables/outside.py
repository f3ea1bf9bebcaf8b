"""The types of results that come from code which cannot be read: by its name, or by what the plugin says of it."""

from __future__ import annotations

import re

import libcst as cst

from ..python.line import dotted_name
from ..values import Class, Const, External, Unknown, Value
from .literals import DICT, TEXT, UNKNOWN

_RETURNED_BY: dict[str, Value] = {
    **dict.fromkeys(("str", "repr", "re.sub", "json.dumps"), TEXT),
    **dict.fromkeys(("tools.registry.tool_error", "tools.registry.tool_result"), TEXT),
    **dict.fromkeys(("json.loads", "json.load", "yaml.safe_load", "dataclasses.asdict", "vars"), DICT),
    **dict.fromkeys(("collections.Counter", "collections.OrderedDict", "collections.defaultdict"), DICT),
    **dict.fromkeys(("sorted", "os.listdir", "glob.glob", "re.findall"), Unknown(type="list")),
    **dict.fromkeys(("round", "sum", "time.time", "random.randint", "random.random"), Unknown(type="number")),
    **dict.fromkeys(("orjson.dumps", "base64.b64encode"), Unknown(type="bytes")),
    **dict.fromkeys(("requests.get", "requests.post", "httpx.get", "httpx.post"), Unknown(type="Response object")),
    **dict.fromkeys(("print", "json.dump"), Const(None)),
    **{name: Unknown(type=name) for name in ("bool", "int", "float", "list", "tuple", "set", "bytes")},
    "datetime.datetime.now": Unknown(type="datetime"),
    "len": Unknown(type="int"),
    "pathlib.Path": Unknown(type="Path"),
    "subprocess.run": Unknown(type="CompletedProcess object"),
    "uuid.uuid4": Unknown(type="uuid.UUID object"),
}
_CONVENTIONS = re.compile(
    r"(?P<dict>\.(?:to_dict|as_dict|_asdict|model_dump)|(?:\b(?:r|res|resp|response)|\.(?:get|post)\(\))\.json)$"
    r"|(?P<list>\.(?:split|splitlines|readlines|fetchall))$"
    r"|(?P<str>\.(?:replace|sub|strip|upper|lower))$"
    r"|(?P<bool>\.(?:startswith|endswith|is_file|is_dir))$"
    r"|(?P<bytes>\.read_bytes|\bdumps\(\)\.encode)$"
)
_RECORDS = ("typing.NamedTuple", "pydantic.BaseModel")
_ANNOTATED = {"dict": DICT, "Dict": DICT, "list": Unknown(type="list"), "List": Unknown(type="list")}


def returned_by(callee: External | Class) -> Value:
    if isinstance(callee, External):
        return _RETURNED_BY.get(callee.name, UNKNOWN)
    bases = [getattr(each, "name", "") for each in callee.ancestry() if not isinstance(each, Class)]
    if any(name.endswith(".TypedDict") for name in bases):
        return DICT
    return Unknown(type=f"{callee.name} object") if all(name in _RECORDS for name in bases) else UNKNOWN


def by_convention(callee: str) -> Value:
    """What a method gives whose owner is unknown, where its name says."""
    found = _CONVENTIONS.search(callee)
    return Unknown(type=found.lastgroup) if found else UNKNOWN


def annotated(annotation: cst.Annotation | None) -> Value:
    node = annotation and annotation.annotation
    name = dotted_name(node.value if isinstance(node, cst.Subscript) else node)
    return _ANNOTATED.get(name.removeprefix("typing."), UNKNOWN)
