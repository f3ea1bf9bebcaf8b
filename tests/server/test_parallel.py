import subprocess
import sys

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
