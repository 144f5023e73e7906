"""The releases whose traffic the user says was split at random."""

from typing import Any

from judge_anchor._read.config import Config
from judge_anchor._read.delivery import Delivery
from judge_anchor._read.layout import listed
from judge_anchor._store.state import State
from judge_anchor.errors import BadInput

SETTING = "randomised_releases"


def settle(
    delivery: Delivery,
    config: Config | None,
    loaded: list[str],
    settings: dict[str, Any],
    state: State,
) -> None:
    """--randomised is about the releases `loaded` now, or else that of --release or the newest.
    The folder remembers them until a config has that setting."""
    if config and SETTING in config.settings:
        state.randomised_releases = []
    if delivery.is_randomised:
        known = state.loaded_releases
        names = loaded or ([delivery.release] if delivery.release else known[-1:])
        if not names or not set(names) <= set(known):
            raise BadInput(
                f"--randomised needs a stored release. The releases: {listed(known) or 'none'}."
            )
        state.randomised_releases = sorted({*state.randomised_releases, *names})
    own = settings.get(SETTING) or []
    if state.randomised_releases and isinstance(own, list):
        settings[SETTING] = own + [name for name in state.randomised_releases if name not in own]
