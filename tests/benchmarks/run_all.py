"""Runs every benchmark, or those named as arguments."""

import subprocess
import sys
from pathlib import Path


def main():
    scripts = {
        path.stem.removeprefix("bench_"): path for path in Path(__file__).parent.glob("bench_*.py")
    }
    names = sys.argv[1:] or sorted(scripts)
    if unknown := set(names) - set(scripts):
        raise SystemExit(
            f"No benchmark is called {min(unknown)}. Choose from: {', '.join(sorted(scripts))}"
        )
    failed = []
    for name in names:
        print(f"\n{name}", flush=True)
        if subprocess.run([sys.executable, scripts[name]]).returncode:
            failed.append(name)
    if failed:
        raise SystemExit(f"Did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
