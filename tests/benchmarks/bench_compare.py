"""How much longer `benchsweep compare` takes than hyperfine, for the same launches."""

import os
import shutil
import tempfile
from pathlib import Path

from harness import BENCHSWEEP, median_seconds, show

#: Each with its launches. hyperfine gets `-N` where no shell is needed, which is its quickest way.
CASES = {
    "2 x 10 launches in a shell": (["gzip -1 <data", "gzip -6 <data"], 10, []),
    "2 x 200 launches of 1 ms": (["cat data", "wc -l data"], 200, ["-N"]),
}


def main():
    if not shutil.which("hyperfine"):
        print("hyperfine is not installed, so there is nothing to compare with.")
        return
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_text("".join(f"{number}\n" for number in range(100_000)))
        # An installed package has bytecode. The first round writes it, and is not the median.
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        for name, (commands, launches, options) in CASES.items():
            words = [*options, "--runs", str(launches), *commands]
            theirs, ours = median_seconds(
                [["hyperfine", *words], [*BENCHSWEEP, "compare", *words]], cwd=folder, env=env
            )
            detail = f"{ours:.2f} s against {theirs:.2f} s"
            show(f"seconds beyond hyperfine's: {name}", ours - theirs, at_most=2, detail=detail)


if __name__ == "__main__":
    main()
