"""Earlier releases, as git holds them, so that upgrades are tested on what they really wrote."""

import functools
import subprocess
import tempfile
from pathlib import Path

from harness.user_project import ROOT

FORMAT_1_COMMIT = "5e0b91c"
FORMAT_2_COMMIT = "82d0aab"
FORMAT_3_COMMIT = "10108cb"
# Columns whose words have changed since, as the changelog says.
REWORDED = ("summary", "caveats", "frozen_at", "is_driver", "driver_rank")


@functools.cache
def _checkout(commit):
    folder = tempfile.TemporaryDirectory(prefix="judge_anchor_release_")
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive.stdout, check=True)
    return folder


def release(commit=FORMAT_1_COMMIT):
    return Path(_checkout(commit).name)


def install(project, package=ROOT):
    link = project.dir / "dbt_packages" / "judge_anchor"
    link.unlink()
    link.symlink_to(package)
    return project
