"""A row near the limit of size is read within the default memory."""

import json

from harness.files import Loader


def test_a_json_line_of_30_mb_is_read_whole(tmp_path):
    rows = [{"id": n, "answer": "a" * (30_000_000 if n == 7 else 1), "score": 1} for n in range(20)]
    loader = Loader(tmp_path)
    loader.load({"results": loader.write("r1.jsonl", "\n".join(map(json.dumps, rows)))})
    assert loader.rows("outputs", "count(*), sum(strlen(output_text))") == [(20, 30_000_019)]
