"""How many test cases and repeats would show a loss."""

from judge_anchor._engine.project import Project
from judge_anchor._engine.warehouse import Row
from judge_anchor._wording import count, percent
from judge_anchor.errors import BadInput

NEEDED = "+int_judge_anchor__case_pairs +int_judge_anchor__noise"
NO_DATA = (
    "There are no results of test cases to plan from. Give a FILE of them, or say what share of "
    "your cases pass, as --rate 0.8."
)


def check(detect: float, power: float, rate: float | None) -> None:
    if not 0.001 <= detect < 1:
        raise BadInput(f"--detect is {detect}. Give a share from 0.001 to 1: 0.05 is 5 points.")
    if not 0.5 <= power < 1:
        raise BadInput(f"--power is {power}. Give a share from 0.5 to 1, such as 0.8.")
    if rate is not None and not detect <= rate <= 1:
        raise BadInput(f"--rate is {rate}. Give a share from --detect to 1: 0.8 is 80%.")


def read_plan(project: Project, detect: float, power: float, rate: float | None) -> list[Row]:
    query = project.operation("_print_plan_query", detect=detect, power=power, rate=rate).printed
    with project.warehouse() as warehouse:
        is_built = rate is not None or warehouse.exists("int_judge_anchor__case_sums")
        if is_built and (rows := warehouse.query(query[-1])):
            return rows
    raise BadInput(NO_DATA)


def grounds(row: Row) -> str:
    """What a rubric's plan rests on, and what it assumes."""
    source = f"At a pass rate of {percent(row['rate'])}."
    if row["release"]:
        source = (
            f"From the {count(row['case_count'])} test cases of {row['release']}"
            f"{' and the release before' if row['has_step'] else ''}, "
            f"of which {percent(row['rate'])} pass."
        )
    assumed = [] if row["has_step"] else ["the loss falls on whole cases"]
    if not (row["has_repeats"] or row["has_step"]):
        assumed.append("a third of the variance is noise between repeats")
    assumes = f" It assumes that {', and that '.join(assumed)}." if assumed else ""
    advice = (
        "" if row["has_repeats"] else " Results with repeats would show what more of them gain."
    )
    return source + assumes + advice
