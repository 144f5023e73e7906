import dataclasses

from benchmarks.coverage import SETTINGS, coverage


def test_intervals_cover_with_rare_flips_in_small_segments(tmp_path):
    setting = dataclasses.replace(SETTINGS["small segments"], up=0.03, down=0.002)
    assert min(coverage(setting, 500, tmp_path).values()) >= 0.93
