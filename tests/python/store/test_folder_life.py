"""Random steps on one folder, with kills. After each it holds exactly what it should, an export
restored elsewhere gives the same marts, and erased text is in no file."""

import random

import pytest
from harness.life import STEPS, live

SEEDS = 3


@pytest.mark.ci_only
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_folder_keeps_all_that_was_stored_and_nothing_that_was_erased(tmp_path, seed):
    """The seeds share out the steps, so that each is taken, after some that add things."""
    own = STEPS[seed::SEEDS]
    adding, changing = own[:3], own[3:]
    live(tmp_path, seed, adding + random.Random(seed).sample(changing, len(changing)))
