"""Outputs are erased from a folder: all of them or none, and from every byte of its files."""

from collections.abc import Sequence

from judge_anchor._engine.folder_build import build_again
from judge_anchor._engine.project import Project
from judge_anchor._read.layout import listed
from judge_anchor._store import schema
from judge_anchor._store.draft import drafted
from judge_anchor._store.editing import erasure
from judge_anchor._store.folder import Folder

ITEMS = "judge_anchor__anchor_items"


def erase(folder: Folder, given: Sequence[str], release: str | None, reason: str) -> list[str]:
    """Hold the folder first. Gives what became of each."""
    with schema.connect(folder.warehouse) as db:
        schema.create_macros(db)
        found = dict(erasure.find(db, one, release) for one in given)
    with drafted(folder) as draft:
        with Project.of(draft) as project:
            with project.warehouse() as warehouse:
                warehouse.query(schema.LEAVE_IN_LOG)
                # The build fills it again, so its texts need not be copied.
                if warehouse.exists(ITEMS):
                    warehouse.query(f"delete from {warehouse.relation(ITEMS)}")
            project.operation("_erase_outputs", output_ids=list(found), reason=reason)
        schema.rewrite(draft.warehouse)
        build_again(draft)
        # It may have been written with the answers in it.
        folder.report.unlink(missing_ok=True)
    said = [f"Erased the text of {output_id}." for output_id in found]
    if left := sorted({other for others in found.values() for other in others} - found.keys()):
        said.append(f"These other outputs go by that id too, and keep their text: {listed(left)}.")
    return [*said, "Earlier exports, reports and your own files still hold it."]
