"""Each benchmark runs as `python -m benchmarks.<name>`, on the tests' own project harness."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "python"))
