import os
import signal
import subprocess
import sys
import time

# In a process of its own, because forking the test runner, with its threads, is not safe.
SCRIPT = """
import os
from hermes_plugin_lsp.server.parallel import each

def work(number):
    if number in (3, 17):
        os._exit(1)
    return 100 // number

if __name__ == "__main__":
    print(*each(work, range(20), jobs=2), sep="\\n")
"""


def test_an_exception_or_a_dead_worker_costs_one_item(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    outcomes = subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True).splitlines()
    assert "ZeroDivisionError" in outcomes[0]
    assert all("died" in outcomes[n] if n in (3, 17) else outcomes[n] == str(100 // n) for n in range(1, 20))


SLEEPERS = """
import signal, sys, time
from pathlib import Path
from hermes_plugin_lsp.server.parallel import each

def work(number):
    Path(f"started-{number}").touch()
    time.sleep(3600)

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        list(each(work, range(20), jobs=2))
    except KeyboardInterrupt:
        sys.exit(130)
"""


def test_ctrl_c_does_not_wait_for_the_work_under_way(tmp_path):
    (script := tmp_path / "script.py").write_text(SLEEPERS)
    with subprocess.Popen([sys.executable, script], cwd=tmp_path, stderr=subprocess.PIPE, process_group=0) as parent:
        try:
            while parent.poll() is None and len(list(tmp_path.glob("started-*"))) < 2:
                time.sleep(0.02)
            os.killpg(parent.pid, signal.SIGINT)
            errors = parent.communicate(timeout=120)[1]
        finally:
            parent.kill()
    assert (parent.returncode, errors) == (130, b"")
