"""A quick, seeded version of benchmarks.stories."""

import pytest
from harness import stories

pytestmark = pytest.mark.ci_only


def test_random_rollouts_get_right_answers_from_a_user_who_does_as_told(new_project):
    looks = stories.Team(new_project(), 12, seed=0).live_through()
    assert set(looks.evidence) >= {"replay", "same_days", "segments"}
    found = stories.measures(looks)
    assert found["stories with a wrong verdict at any look"] <= 1 / 12
    assert min(found["product intervals that hold"], found["judge intervals that hold"]) >= 0.93
    assert found["stories with no answer"] == 0
    assert found["real changes found"] > 0
