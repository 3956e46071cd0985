import json
import subprocess
import sys
from pathlib import Path

import auditor

#: Runs the command, and prints whether this process had to load torch itself.
COMMAND = """
import os, sys
from auditor.cli import main
os.cpu_count = lambda: 2
main(["check", "customers.csv", "--json", "apart.json"])
print("torch" in sys.modules)
"""


def test_a_second_process_clusters_and_gives_the_same_result(workplace):
    run = subprocess.run([sys.executable, "-c", COMMAND], capture_output=True, text=True)
    assert (run.stdout.splitlines()[-1], "Warning" in run.stderr) == ("False", False)
    auditor.audit("customers.csv").write("together.json")
    apart, together = (json.loads(Path(f"{n}.json").read_text()) for n in ("apart", "together"))
    for part in ("metrics", "segments", "clusterers"):
        assert apart[part] == together[part]
