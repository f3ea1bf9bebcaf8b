"""Imports by a computed name or by file, and edits of `sys.path` and `sys.modules`."""

from __future__ import annotations

from ...values import (
    Const,
    External,
    Instance,
    Item,
    Module,
    Sequence,
    Unknown,
    Value,
    options,
    text_of,
)
from ..arguments import Call, Model
from ..branches import join
from ..containers import iterate
from .disk import path_of


def _import_module(call: Call) -> Value:
    modules, found = call.evaluator.modules, []
    for name in map(text_of, options(call[0])):
        package = text_of(call.get(1, "package"))
        if name is None or (name.startswith(".") and package is None):
            call.evaluator.run_unseen_code()
            found.append(modules.unknown_import(call.site))
            continue
        if name.startswith(".") and package is not None:
            rest = name.lstrip(".")
            name = ".".join([package.rsplit(".", len(name) - len(rest) - 1)[0], *filter(None, [rest])])
        found.append(modules.absolute(name, call.site))
    return join(found)


def _import_for_effect(call: Call) -> Value:
    _import_module(call)
    return call.unknown()


def _spec_from_file(call: Call) -> Value:
    spec = Instance(None, call.site)
    spec.open = True
    loader = Instance(None, call.site)
    loader.attributes["exec_module"] = External("id")
    spec.attributes.update(name=call[0], origin=call.get(1, "location") or call.unknown(), loader=loader)
    return spec


def _spec_of_package(call: Call) -> Value:
    """A spec without a file, from which a plugin makes a package by hand."""
    spec = Instance(None, call.site)
    spec.open, spec.attributes["is_package"] = True, Const(True)
    return spec if isinstance(call.get(1, "loader"), Const) else call.unknown()


def _module_from_spec(call: Call) -> Value:
    modules, found = call.evaluator.modules, []
    for spec in options(call[0]):
        attributes = spec.attributes if isinstance(spec, Instance) else {}
        if attributes.get("is_package"):
            found.append(_empty_module(call))
            continue
        for origin in options(attributes.get("origin") or call.unknown()):
            path = (path := path_of(origin)) and modules.own_path(path)
            if isinstance(origin, Unknown):
                call.evaluator.run_unseen_code()
            known = path and path.name in call.evaluator.inputs.listing(path.parent)
            found.append(
                modules.load(path, text_of(attributes["name"])) if path and known else modules.unknown_import(call.site)
            )
    return join(found)


def _empty_module(call: Call) -> Value:
    module = call.evaluator.made(Instance(None, call.site))
    module.open = True
    return module


def _iter_modules(call: Call) -> Value:
    folders, prefix = iterate(call[0]), text_of(call.get(1, "prefix") or Const(""))
    folder = path_of(folders[0].value) if len(folders) == 1 else None
    if folder is None or prefix is None or call.evaluator.modules.own_path(folder) is None:
        return call.unknown()
    files, items = call.evaluator.inputs, []
    for file, is_folder in files.listing(folder).items():
        if file != "__init__.py" and (
            "__init__.py" in files.listing(folder / file) if is_folder else file.endswith(".py")
        ):
            about = Instance(None, call.site)
            name = Const(prefix + file.removesuffix(".py"), call.site)
            about.attributes.update(module_finder=call.unknown(), name=name, ispkg=Const(is_folder))
            about.row = Sequence("tuple", [Item(value) for value in about.attributes.values()])
            items.append(Item(about))
    return Sequence("list", items, call.site)


def _add_root(index: int) -> Model:
    def model(call: Call) -> Value:
        call.evaluator.modules.add_root(call[index], call.site)
        return Const(None, call.site)

    return model


def _add_roots(call: Call) -> Value:
    for item in iterate(call[0]):
        call.evaluator.modules.add_root(item.value, call.site)
    return Const(None, call.site)


def _loaded_module(call: Call) -> Value:
    return join([call.evaluator.item(External("sys.modules"), call[0], call.site), call.get(1) or Const(None)])


def _alias(call: Call) -> Value:
    call.evaluator.modules.alias(call[0], call[1])
    return call[1]


def _package_folder(call: Call) -> Value:
    name = text_of(call[0])
    module = call.evaluator.modules.absolute(name, call.site) if name else call[0]
    path = module.scope.path if isinstance(module, Module) else None
    return Const(path.parent if path.suffix == ".py" else path, call.site) if path else call.unknown()


MODELS: dict[str, Model] = {
    "importlib.import_module": _import_module,
    "__import__": _import_for_effect,
    "importlib.reload": lambda call: call[0],
    "importlib.resources.files": _package_folder,
    "importlib.util.spec_from_file_location": _spec_from_file,
    **dict.fromkeys(("importlib.util.spec_from_loader", "importlib.machinery.ModuleSpec"), _spec_of_package),
    "importlib.util.module_from_spec": _module_from_spec,
    "types.ModuleType": _empty_module,
    "pkgutil.iter_modules": _iter_modules,
    "sys.path.insert": _add_root(1),
    **dict.fromkeys(("sys.path.append", "site.addsitedir"), _add_root(0)),
    "sys.path.extend": _add_roots,
    "sys.modules.get": _loaded_module,
    "sys.modules.setdefault": _alias,
}
