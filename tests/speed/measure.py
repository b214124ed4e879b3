"""``python tests/speed/measure.py [PART ...]``: run the benchmarks, and put their figures into docs/speed.md."""

import os
import re
import sys
import warnings
from importlib import import_module
from pathlib import Path

PARTS = ["peers", "graphs", "runs", "commands", "growth"]
PAGE = Path(__file__).parents[2] / "docs" / "speed.md"

if __name__ == "__main__":
    # Before numpy loads, and for the peers as much as for us.
    os.environ.update(
        dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
    )
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        figures = import_module(part).measure()
        print(figures, flush=True)
        before, _, after = re.split(rf"(?s)(<!-- {part} -->.*<!-- /{part} -->)", PAGE.read_text("utf-8"))
        PAGE.write_text(f"{before}<!-- {part} -->\n{figures}<!-- /{part} -->{after}", "utf-8")
