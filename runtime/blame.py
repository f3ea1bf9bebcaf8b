"""Tell a failure that our isolation caused from one that the plugin would have in Hermes too."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..analysis.analysis import Analysis
from ..analysis.projects import Project
from .dependence import follows_from, is_deliberate
from .libraries import declared_and_missing, installed_elsewhere
from .run import Frame, Lack, Raised, Run, Want

_REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EXDEV)
_EXHAUSTED = (errno.EFBIG, errno.EMFILE, errno.ENOMEM, errno.EAGAIN, errno.ENOSPC)
_CONTEXT = re.compile(r"PluginContext|Collector|PlatformEntry|ProviderProfile")
_PLUGIN_PACKAGES = ("hermes_plugins", "_hermes_user", "plugins.context_engine.")
_LATER = "do that on first use instead of while loading"
_READ_LATER = "read it on first use instead"
_REAL_HOST = "install Hermes, or name it with --hermes"


class Blame:
    """Each answer completes "The run is inconclusive because ...", with the way out. None blames the plugin."""

    def __init__(self, run: Run, analysis: Analysis) -> None:
        self._run = run
        self._analysis = analysis
        self._plugin = analysis.plugin
        self._confined = run.isolation != "none"

    def for_exception(self, raised: Raised) -> str | None:
        deliberate = is_deliberate(raised.frames, self._plugin.files)
        links = list(_chain(raised))
        if "ImportError" in raised.types:
            # An import in an `except` is a fallback, and the first one is what the plugin wanted.
            links.reverse()
        elif not (deliberate or _may_be_about_a_value(raised)):
            # A slip in an `except` is one whatever was being handled.
            links = [raised]
        for link in links:
            if cause := self._evident(link):
                return cause
        if deliberate or _may_be_about_a_value(raised):
            return self._named_variable(raised.message) or self.for_place(raised.frames, raised)
        return None

    def for_place(self, frames: Sequence[Frame], raised: Raised | None = None) -> str | None:
        """For whatever goes wrong at a place."""
        files = self._plugin.files
        causes = ((lack, self._explain(lack)) for lack in reversed(self._run.lacks))
        found = (cause for lack, cause in causes if cause and follows_from(frames, lack, files, raised))
        return next(found, None)

    def for_giving_up(self, message: str, frames: Sequence[Frame]) -> str | None:
        return self._named_variable(message) or self.for_place(frames)

    def for_anything(self) -> str | None:
        """For an outcome that has no place."""
        needed = (lack for lack in reversed(self._run.lacks) if lack.want is not Want.OPTION)
        return next(filter(None, map(self._explain, needed)), None)

    def _evident(self, raised: Raised) -> str | None:
        """What one exception shows by itself."""
        types, subject = raised.types, raised.subject
        if "StandInLacks" in types:
            return f"the stand-in host has no `{raised.message}`; {_REAL_HOST}"
        if "MemoryError" in types or raised.errno in _EXHAUSTED or "can't start new thread" in raised.message:
            return f"it met the doctor's limits on memory, threads or files; {_LATER}"
        if "PluginToolOverrideError" in types:
            return "the run has no operator's consent to override tools; declare the capability `tools.override`"
        if "PackageNotFoundError" in types and self._plugin.project:
            return f"it asks for the record of {subject}, and the run does not install its project; {_READ_LATER}"
        if "ImportError" in types:
            return self._import(raised)
        if raised.errno in (errno.ENXIO, errno.ENOTTY) or raised.message == "EOF when reading a line":
            return f"the run has no terminal, and neither has a gateway; {_LATER}"
        if "OperationalError" in types and raised.message.startswith(("no such table", "unable to open database")):
            return f"the run's home folder is empty, and so holds none of your databases; {_LATER}"
        if (
            self._host_is_older
            and ("AttributeError" in types or "TypeError" in types)
            and _CONTEXT.search(raised.message)
        ):
            return self._older_host
        here = [lack for lack in self._run.lacks if lack.frames[-1:] == raised.frames[-1:]]
        if refused := next((lack for lack in here if lack.want in (Want.NETWORK, Want.WRITE)), None):
            return self._explain(refused)
        if self._confined and ("gaierror" in types or raised.errno == errno.ENETUNREACH):
            return self._explain(Lack(Want.NETWORK, "", ()))
        if self._confined and raised.errno in _REFUSED:
            return f"the sandbox refused {f'access to {subject}' if subject else 'the operation'}; {_LATER}"
        if "FileNotFoundError" in types and subject and any(lack.want is Want.PROGRAM for lack in here):
            return self._explain(Lack(Want.PROGRAM, subject, ()))
        return self._file(subject) if "FileNotFoundError" in types else None

    def _named_variable(self, message: str) -> str | None:
        wanted = (lack for lack in self._run.lacks if lack.want is Want.VARIABLE and lack.subject)
        named = (lack for lack in wanted if re.search(rf"\b{re.escape(lack.subject)}\b", message))
        return next(map(self._explain, named), None)

    def _explain(self, lack: Lack) -> str | None:
        subject = lack.subject
        match lack.want:
            case Want.NETWORK:
                return f"the sandbox refused a connection{f' to {subject}' if subject else ''}; {_LATER}"
            case Want.WRITE:
                return f"the sandbox refused a write to {subject}; keep such files under get_hermes_home()"
            case Want.VARIABLE | Want.OPTION:
                return f"{subject or 'what it needs'} is not set in the run's empty environment; {_READ_LATER}"
            case Want.SETTING:
                return f"the setting {subject} has no value in the run's empty Hermes home; {_READ_LATER}"
            case Want.PROGRAM:
                return f"it starts {subject}, and the run has no network and none of your programs or files; {_LATER}"
            case Want.FILE:
                return self._file(subject)
            case Want.MODULE:
                return self._module(subject)

    def _file(self, path: str) -> str | None:
        if path.startswith("~"):
            return f"{path} does not exist in the run's empty home folder; {_READ_LATER}"
        if os.path.isabs(path) and os.path.exists(path):
            return f"{path} is out of the run's reach; {_READ_LATER}"
        return None

    def _import(self, raised: Raised) -> str | None:
        if "ModuleNotFoundError" in raised.types and raised.subject:
            return self._module(raised.subject)
        if self._is_hermes(raised.subject):
            return self._module(raised.subject)
        if re.search(r"\.(?:so|dylib)\b", raised.message):
            return f"a native library is out of the run's reach; {_LATER}"
        return None

    def _module(self, name: str) -> str | None:
        """For a module, or a name in one of Hermes's, that could not be imported."""
        run, plugin = self._run, self._plugin
        top, last = name.partition(".")[0], name.rpartition(".")[2]
        if skipped := next(
            (path for path in run.left_out if path.name.partition(".")[0] == last != "__pycache__"), None
        ):
            return f"{skipped} is not copied into a run: it is too large, an environment, or a link that leads out"
        if name.startswith(_PLUGIN_PACKAGES) and not self._is_other_plugin(name):
            return None
        if self._is_other_plugin(name):
            return f"it imports another plugin, {name}, and a run loads only one; import it on first use instead"
        if run.stand_in and self._is_hermes(name):
            return f"the stand-in host lacks that part of {name}; {_REAL_HOST}"
        for folder in run.search_path:
            if folder.startswith("~") or (self._is_outside(folder) and _holds_module(Path(folder), top)):
                return (
                    f"{name} is sought in {folder}, which is out of the run's reach; keep it in the plugin's repository"
                )
        if self._is_hermes(name):
            return self._older_host if self._host_is_older else None
        missing = declared_and_missing(plugin, run.site_folders)
        if (project := plugin.project) and not plugin.entry_point and _is_package_of(project, top):
            return f"{top} is a package of the plugin's own project, which the run does not install; pip install it"
        if top.lower() not in missing and any(_holds_module(each, top) for each in (plugin.root, plugin.repository)):
            return None
        if run.stand_in:
            return f"the stand-in host has no library {top}; {_REAL_HOST}"
        if missing:
            return f"declared dependencies are not installed ({', '.join(missing[:5])}); install them with {run.host}"
        if installed_elsewhere(top, run.site_folders):
            return f"{top} is installed from a folder that is out of the run's reach; install it without --editable"
        return None

    def _is_outside(self, folder: str) -> bool:
        path = Path(os.path.normpath(folder))
        return not path.is_relative_to(self._plugin.repository) or any(map(path.is_relative_to, self._run.left_out))

    def _is_other_plugin(self, name: str) -> bool:
        package, _, rest = name.partition(".")
        own = self._plugin.name.replace("/", "__").replace("-", "_")
        provider = self._plugin.kind in ("exclusive", "model-provider")
        return package == "hermes_plugins" and not provider and rest.partition(".")[0] not in (own, "")

    def _is_hermes(self, module: str) -> bool:
        modules = self._analysis.contract.builtin_names(self._analysis.target.version).modules
        return module.partition(".")[0] in modules

    @property
    def _host_is_older(self) -> bool:
        return self._run.version is not None and self._run.version < self._analysis.target.version

    @property
    def _older_host(self) -> str:
        return f"{self._run.host} is older than the target, {self._analysis.target.version}; update it"


def _chain(raised: Raised | None) -> Iterator[Raised]:
    while raised:
        yield raised
        raised = raised.cause


def _may_be_about_a_value(raised: Raised) -> bool:
    """A wrong name or call fails whatever the environment holds, unless it is made on the None of something missing."""
    if any(name in raised.types for name in ("NameError", "SyntaxError", "ImportError", "RecursionError")):
        return False
    return "None" in raised.message or not ("AttributeError" in raised.types or "TypeError" in raised.types)


def _is_package_of(project: Project, name: str) -> bool:
    return (path := project.module_path(name)) is not None and path.name == "__init__.py"


def _holds_module(folder: Path, name: str) -> bool:
    return name.isidentifier() and (os.path.isdir(folder / name) or os.path.isfile(folder / f"{name}.py"))
