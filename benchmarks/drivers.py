"""How often flip_drivers names the true driver, and how often another value, on made-up judges."""

import argparse
import tempfile

from harness import drivers
from harness.drivers import Change
from harness.user_project import UserProject

CHANGES = {
    "flips 10% at random": Change(),
    "also passes 30% of long fails": Change(kinder_to_long=0.3),
    "also passes 50% of long fails": Change(kinder_to_long=0.5),
    "also fails 40% of one segment's passes": Change(stricter_in_segment=0.4),
    "only fails 40% of one segment's passes": Change(stricter_in_segment=0.4, noise=0),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=500)
    count = parser.parse_args().draws
    for name, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as folder:
            found = drivers.rates(UserProject(folder, as_of="2027-06-01"), {change: count})[change]
        print(f"{name:42}found {found.found:6.1%}   another named {found.wrongly_named:6.1%}")


if __name__ == "__main__":
    main()
