"""Run every benchmark, each in a process of its own: `python -m benchmarks [--full]`."""

import subprocess
import sys

NAMES = ("commands", "pages", "clicks", "neighbours", "mining", "formats", "kernel", "annotation", "grammar", "corpus")

failed = []
for name in NAMES:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
