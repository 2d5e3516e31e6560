"""Run every benchmark, each in a process of its own: `python -m benchmarks [--full]`."""

import pkgutil
import subprocess
import sys

import benchmarks

STUDIES = ("ade", "corpus_evidence", "corpus_sample", "hypernyms", "marking_queue", "random_labels")
"""These measure accuracy rather than time, and take arguments of their own."""

failed = []
for module in pkgutil.iter_modules(benchmarks.__path__):
    if module.name.startswith("_") or module.name in STUDIES:
        continue
    print(f"\n== {module.name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{module.name}", *sys.argv[1:]]).returncode:
        failed.append(module.name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
