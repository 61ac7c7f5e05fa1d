"""Runs arrow_files.py under the Python that has Apache Arrow."""

import pickle
import subprocess

from lib.lab import ROOT, server_home


def run_arrow(command, path, given=None):
    return pickle.loads(subprocess.run(
        [server_home("arrow") / "bin/python", "-I", ROOT / "t/lib/arrow_files.py", command, path],
        input=pickle.dumps(given), stdout=subprocess.PIPE, check=True).stdout)
