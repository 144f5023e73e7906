"""An alarm as a message for a chat, in which users' names can be no link or mention."""

from judge_anchor._findings.advice import Step
from judge_anchor._findings.alarms import MEANINGS, Alarm
from judge_anchor._findings.release_alarms import ReleaseAlarm
from judge_anchor._findings.splits import rubric_name
from judge_anchor._wording import printable

NAME_CHARACTERS = 80
COMMAND_CHARACTERS = 600


def notice_text(alarm: Alarm, step: Step | None, status: str) -> str:
    """`status` is the command that says more."""
    row = alarm.row
    subject = f"judge-anchor: {rubric_name(row, _name)}, against {_name(row['anchor_set'])}."
    what = "The anchor set differs from its seal, so nothing is monitored."
    if row["verdict"]:
        what = f"{alarm.headline(_name)} {MEANINGS[row['verdict']]}"
    text, command = (step.text, step.code) if step else ("See every verdict:", status)
    return f"{subject}\n{what}\nNext: {text} {_name(command, COMMAND_CHARACTERS)}"


def release_notice_text(alarm: ReleaseAlarm, status: str) -> str:
    subject = f"judge-anchor: {alarm.title(_name)}."
    step = f"Roll it back, or see how to accept the loss: {_name(status, COMMAND_CHARACTERS)}"
    return f"{subject}\n{alarm.headline(_name)}\nNext: {step}"


def _name(text: str, limit: int = NAME_CHARACTERS) -> str:
    """Slack reads mentions between angle brackets, and its likes after an at sign."""
    text = printable(" ".join(text[:limit].split())).replace("`", "'").replace("@", "@\u200b")
    return "`" + text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") + "`"
