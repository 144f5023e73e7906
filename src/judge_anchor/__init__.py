"""Splits a change in an LLM-judged pass rate into judge, traffic and product.

    results = judge_anchor.run(frame, release="r2", dir="evals")
    results.changes

The library moves data and renders marts. The statistics are in the dbt package that it carries.
"""

from judge_anchor._judges.listener import Listener
from judge_anchor._results import Comparison, Printout, Status, Told
from judge_anchor.api.choosing import compare, plan
from judge_anchor.api.editing import acknowledge, erase, export, release, restore
from judge_anchor.api.judging import gate, replay, rescore
from judge_anchor.api.labelling import label
from judge_anchor.api.reports import report, report_text, status
from judge_anchor.api.results import Results, demo, open, run
from judge_anchor.errors import BadInput, JudgeAnchorError, Unfinished, Unsettled

__all__ = [
    "BadInput",
    "Comparison",
    "JudgeAnchorError",
    "Listener",
    "Printout",
    "Results",
    "Status",
    "Told",
    "Unfinished",
    "Unsettled",
    "acknowledge",
    "compare",
    "demo",
    "erase",
    "export",
    "gate",
    "label",
    "open",
    "plan",
    "release",
    "replay",
    "report",
    "report_text",
    "rescore",
    "restore",
    "run",
    "status",
]
