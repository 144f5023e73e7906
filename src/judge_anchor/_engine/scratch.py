"""Files in a folder that lasts only as long as the question asked of them."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from judge_anchor._engine.project import Project
from judge_anchor._read.config import Config, entries
from judge_anchor._read.delivery import Delivery
from judge_anchor._store import schema
from judge_anchor._store.draft import CHANGING, held
from judge_anchor._store.folder import Folder
from judge_anchor._store.intake import Intake, take_in

RESCORED = """
    select distinct coalesce(app, 'default'), release
    from files.outputs inner join files.scores using (output_id)
    where release is not null
    qualify count(distinct judge_version) over (partition by output_id, rubric)
        > count(distinct judge_version) over (partition by output_id, rubric, scored_at)
        or lower(role) = 'rescore'
    order by all
"""


@contextlib.contextmanager
def loaded(
    delivery: Delivery, config: Callable[[Path], Config | None], start: Folder | None = None
) -> Iterator[tuple[Project, Intake]]:
    """Nothing is built yet. With `start`, the files join a copy of what that folder holds."""
    with (
        tempfile.TemporaryDirectory(prefix="judge-anchor-") as scratch,
        contextlib.ExitStack() as kept_open,
    ):
        folder = Folder(Path(scratch))
        folder.create()
        if start:
            with held(start):
                for name in CHANGING:
                    shutil.copyfile(start.path / name, folder.path / name)
            folder.read_state()
        else:
            # Closing the last connection would write every table to the file, for nobody to read.
            kept_open.enter_context(schema.connect(folder.warehouse)).execute(schema.LEAVE_IN_LOG)
        intake = take_in(folder, delivery, config(folder.path), lambda message: None)
        folder.state = intake.state
        folder.save_state()
        if not start:
            intake.settings["anchor_sets"] = _sets(folder, intake)
        folder.write_settings(intake.settings | {"stats_engine": "sql"})
        with Project.of(folder) as project:
            yield project, intake


def _sets(folder: Folder, intake: Intake) -> list[dict[str, object]]:
    """Anchors serve only a release whose answers were scored again."""
    with schema.connect(folder.warehouse) as db:
        rescored = db.execute(RESCORED).fetchall()
    own = entries(intake.settings["anchor_sets"]) if intake.state.declares_sets else []
    return [entry for entry in own if "release" in entry] + [
        {"name": f"set_{number}", "app": app, "release": release, "size": "all", "monitor": False}
        for number, (app, release) in enumerate(rescored, 1)
    ]
