import inspect
import random

from hermes_plugin_lsp.analysis.callables import Call, Signature
from hermes_plugin_lsp.analysis.values import Const, Function, Parameter, Passing

NAMES = "abcde"


def random_function(rng):
    kinds = sorted(rng.choices(list(Passing), k=rng.randrange(5)), key=lambda kind: kind.value)
    written, optional = [], False
    for name, kind in zip(NAMES, kinds, strict=False):
        if kind.name.startswith("VAR"):
            if all(other.kind.name != kind.name for other in written):
                written.append(inspect.Parameter(name, getattr(inspect.Parameter, kind.name)))
            continue
        optional = rng.random() < 0.4 or (optional and kind is not Passing.KEYWORD_ONLY)
        default = None if optional else inspect.Parameter.empty
        written.append(inspect.Parameter(name, getattr(inspect.Parameter, kind.name), default=default))
    parameters = [
        Parameter(each.name, Passing[each.kind.name], each.default is each.empty and "VAR" not in each.kind.name)
        for each in written
    ]
    return eval(f"lambda {str(inspect.Signature(written))[1:-1]}: None"), Function("f", None, parameters)


def test_a_call_binds_exactly_when_python_binds_it():
    rng, outcomes = random.Random(4), set()
    for _ in range(3000):
        real, function = random_function(rng)
        given, preset = rng.randrange(2), rng.sample(NAMES, rng.randrange(2))
        call = Call(rng.randrange(3), tuple(rng.sample(NAMES, rng.randrange(3))))
        try:
            real(*[0] * (given + call.positional), **dict.fromkeys([*preset, *call.keywords]))
            binds = True
        except TypeError:
            binds = False
        signature = Signature(function, (Const(0),) * given, tuple((name, Const(0)) for name in preset))
        assert (not signature.mismatches(call)) == binds, (inspect.signature(real), given, preset, call)
        outcomes.add(binds)
    assert outcomes == {True, False}
