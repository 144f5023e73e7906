"""The drivers' error rate and power on seeded draws. benchmarks/drivers.py takes more of them."""

import pytest
from harness import drivers
from harness.drivers import Change

pytestmark = pytest.mark.ci_only

NOISE = Change()
LONG = Change(kinder_to_long=0.5)
SEGMENT = Change(stricter_in_segment=0.5, noise=0)


@pytest.fixture(scope="module")
def rates(new_project):
    return drivers.rates(new_project(), {NOISE: 60, LONG: 40, SEGMENT: 20})


def test_noise_is_seldom_given_a_driver(rates):
    assert rates[NOISE].wrongly_named <= 0.05


def test_the_true_driver_is_found_and_its_opposite_is_not(rates):
    assert rates[LONG].found >= 0.85
    assert rates[LONG].wrongly_named <= 0.05


def test_segments_that_stood_still_are_no_drivers(rates):
    assert (rates[SEGMENT].found, rates[SEGMENT].wrongly_named) == (1, 0)
