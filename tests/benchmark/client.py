"""An editor with as little overhead of its own as can be, so that the times are the server's."""

import json
import os
import signal
import subprocess
import threading
import time
from itertools import count
from pathlib import Path

PATIENCE_SECONDS = 900


class Client:
    def __init__(self, command, root, options=None):
        self.launched = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, start_new_session=True, **pipes)
        self.watchdog = threading.Timer(PATIENCE_SECONDS, self.process.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        self.numbers = count(1)
        self.texts, self.versions = {}, {}
        folders = [{"uri": root.as_uri(), "name": root.name}]
        capabilities = {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}
        hello = {"processId": os.getpid(), "rootUri": root.as_uri(), "workspaceFolders": folders}
        self.ask("initialize", hello | {"capabilities": capabilities, "initializationOptions": options})
        self.tell("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.watchdog.cancel()
        self.process.stdin.close()
        try:
            self.process.wait(2)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.sent = time.perf_counter()
        self.process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
        self.process.stdin.flush()

    def _messages(self):
        while True:
            headers = dict(line.lower().split(b":", 1) for line in iter(self._header, b""))
            message = json.loads(self.process.stdout.read(int(headers[b"content-length"])))
            if "method" in message and "id" in message:
                sent, wanted = self.sent, (message.get("params") or {}).get("items")
                self._send(id=message["id"], result=wanted and [None for _ in wanted])
                self.sent = sent
            else:
                yield message

    def _header(self):
        if not (line := self.process.stdout.readline()):
            raise EOFError("the server stopped, or never gave the answer that was waited for")
        return line.strip()

    def tell(self, method, params):
        self._send(method=method, params=params)

    def ask(self, method, params):
        number = next(self.numbers)
        self._send(id=number, method=method, params=params)
        return next(message for message in self._messages() if message.get("id") == number)["result"]

    def write(self, path, text):
        """Open the file, or send its whole new text."""
        document = {"uri": path.as_uri(), "version": next(self.numbers)}
        if path in self.texts:
            self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            language = "python" if path.suffix == ".py" else "yaml"
            self.tell("textDocument/didOpen", {"textDocument": document | {"languageId": language, "text": text}})
        self.texts[path], self.versions[path] = text, document["version"]

    def save(self, path):
        path.write_text(self.texts[path])
        self.tell("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})

    def until(self, wanted):
        """The milliseconds from the last message sent to a diagnostic that is wanted."""
        next(found for found in self._published() if any(map(wanted, found["diagnostics"])))
        return self.elapsed()

    def until_published(self, path):
        """The same, to the diagnostics of a file's latest text, whatever they are."""
        next(found for found in self._published() if found.get("version") == self.versions[path])
        return self.elapsed()

    def _published(self):
        return (
            found["params"] for found in self._messages() if found.get("method") == "textDocument/publishDiagnostics"
        )

    def until_named(self, word):
        return self.until(lambda diagnostic: word in diagnostic["message"])

    def elapsed(self):
        return (time.perf_counter() - self.sent) * 1000

    def megabytes(self):
        """The resident memory of the server and all its descendants. Linux only."""
        pending, pages = [self.process.pid], 0
        for pid in pending:
            pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                pending += children.read_text().split()
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
