"""The made-up examples, as files for a folder that each one starts afresh."""

from pathlib import Path

from judge_anchor._package import package_dir
from judge_anchor._read.config import Config, read_config
from judge_anchor._read.delivery import Delivery
from judge_anchor._store.draft import CHANGING, check_writable, held
from judge_anchor._store.folder import WAREHOUSE, Folder
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput

DEMO_DIR = "judge-anchor-demo"
SCENARIOS = ["split", "drift", "releases", "replay", "rollout"]


def prepare(path: Path, scenario: str, dbt: bool = False) -> tuple[Folder, Delivery, Config]:
    """With `dbt` the config asks for the Python models, which only dbt runs."""
    from judge_anchor._demo.drift import write_drift_scenario
    from judge_anchor._demo.releases import write_release_scenario
    from judge_anchor._demo.replay import write_replay_scenario
    from judge_anchor._demo.rollout import write_rollout_scenario

    if scenario not in SCENARIOS:
        raise BadInput(f"There is no scenario {scenario}. There are {', '.join(SCENARIOS)}.")
    folder = Folder(path)
    if folder.exists and not folder.state.is_demo:
        raise BadInput(f"{path} holds your own data. Name another folder with --dir.")
    check_writable(folder)
    with held(folder):
        for name in (*CHANGING, f"{WAREHOUSE}.wal"):
            (path / name).unlink(missing_ok=True)
        folder.state = State(is_demo=True)
        folder.save_state()
    # The example ends with May and re-scores monthly; by the real clock it would read as stale.
    config = Config({"as_of": "2026-06-01", "rescore_every_days": 30}, {})
    source, prefix = package_dir() / "seeds", "judge_anchor__example_"
    writers = {
        "drift": write_drift_scenario,
        "releases": write_release_scenario,
        "replay": write_replay_scenario,
        "rollout": write_rollout_scenario,
    }
    if write := writers.get(scenario):
        source, prefix = path / scenario, ""
        write(source)
        config = read_config(source / "config.yml", path)
    if dbt:
        config.settings["stats_engine"] = "python"
    files = {name: [source / f"{prefix}{name}.csv"] for name in ("outputs", "scores")}
    return folder, Delivery(files), config
