"""The words that people and judges give as verdicts, and which way a rubric's name runs."""

import functools
import re
from collections.abc import Collection

import jinja2

from judge_anchor._package import package_dir

# The package reads these on any scale.
READ = {"pass": 1, "fail": 0, "true": 1, "false": 0, "yes": 1, "no": 0}
NO_ANSWER = ("", "-", "nan", "null", "none", "n/a", "#n/a", "na", "error", "timeout")
NOT_JUDGED = (*NO_ANSWER, "skip", "skipped", "errored", "unknown", "pending", "not_parsable")
# A merit is best at 1, whatever its rubric is about. An amount only says how much there is.
MERITS = {
    word: value
    for value, words in {
        1: "pass passed passing correct right good great excellent perfect ok okay success "
        "successful succeeded accept accepted acceptable approved valid safe accurate relevant "
        "helpful grounded faithful factual supported resolved solved match met win ✓ ✔ ✅ 👍",
        0.5: "partial partially mixed fair average borderline tie",
        0: "fail failed failing failure wrong bad poor terrible reject rejected mismatch loss "
        "hallucinated toxic harmful ✗ ✘ ❌ 👎",
    }.items()
    for word in words.split()
}
AMOUNTS = {"true": 1, "yes": 1, "high": 1, "medium": 0.5, "low": 0, "false": 0, "no": 0}
# Single letters are verdicts only where a whole column keeps to one of these sets.
LETTERS = ({"y": 1, "n": 0}, {"t": 1, "f": 0}, {"p": 1, "f": 0}, {"c": 1, "p": 0.5, "i": 0})
GRADES = {"a": 1, "b": 0.75, "c": 0.5, "d": 0.25, "e": 0, "f": 0}
# These name a failure only at the end: has_bug does, and bug_fixed does not.
ENDINGS = (
    r"(?<!pass )(?<!pass or )fail|wrong|bad|poor|bug(s|gy)?|fault[sy]?|flaw\w*|issues?"
    r"|problem(s|atic)?|flagged|reject\w*|block(ed|er)|escalat\w*|miss(es|ed|ing)?|omit\w*"
    r"|truncat\w*|time[ds]? ?outs?|needs \w+( \w+)?|(missing|lacks|too) \w+|(is|has) regressions?"
)
FAILURE = re.compile(
    r"\b(harm(ed|ing)\b|err(ored|oneous)|mistak|fail(s|ing)\b|regressed|degrad|worse|broke|crash"
    r"|evasive|made up|outdated|vague|repetitive"
    r"|misled|mismatch|complain(?!ts? \w)|(not |non ?|un|in|im|ir|dis)(ok|good|pass|correct|valid"
    r"|safe|success|accept|accura|relevan|help|ground|faithful|support|resol|solved|answer|complete"
    r"|appropriate|polite|honest|complian|satisf|clear|true|truth)"
    rf"|({ENDINGS})( (answers?|responses?|outputs?|cases?|rate|score|count|flag|found|value))* *$)"
)
# What people put in some cells of a column, leaving the others blank.
TICKS = ("x", "y", "yes", "true", "1", "✓", "✔", "✔\ufe0f", "✅", "👍", "✗", "✘", "❌", "👎")
# The word of a scale that stands for an empty cell.
BLANK = "blank"
# A verdict with its reason after it, as in PASS: it cites the policy.
WITH_REASON = r"^(pass|fail|passed|failed|correct|incorrect) ?[:-] .*"
NEGATION = r"(?:not?[ _-]|non[ _-]?|un|in|ir|im|dis)"


def values_of(words: Collection[str], is_score: bool = False) -> dict[str, float]:
    """From 0 to 1, for those of a column's words that are verdicts. A word beside its own negation
    is one too, as in coherent and incoherent. `is_score` admits letter grades."""
    words = {word for word in words if word not in NOT_JUDGED}
    for letters in (*LETTERS, GRADES) if is_score else LETTERS:
        if words <= letters.keys() and (is_score or len(words) > 1):
            return {word: letters[word] for word in words}
    known: dict[str, float] = MERITS | AMOUNTS
    found = {word: known[word] for word in words if word in known}
    for word in sorted(words - found.keys()):
        if re.fullmatch(r"(partial(ly)?|partly|somewhat|mostly)[ _-]\w+", word):
            found[word] = 0.5
        elif (stem := re.sub(f"^{NEGATION}", "", word)) in known:
            found[word] = 1 - known[stem]
        elif word.startswith("off") and f"on{word[3:]}" in words:
            found |= {word: 0, f"on{word[3:]}": 1}
        elif stem != word and stem in words:
            found[stem] = 0 if is_harm(stem) else 1
            found[word] = 1 - found[stem]
    return found


@functools.cache
def is_harm(name: str) -> bool:
    """The package's own macro decides, after a failure's name is put in a word that it knows. A
    file's rubrics are named by whatever wrote its columns, so more of them are in doubt."""
    words = re.sub("[^a-z]+", " ", re.sub("([a-z])([A-Z])", r"\1 \2", name).lower())
    return _harm_macro().render(name=FAILURE.sub("defect ", words)).strip() == "True"


@functools.cache
def _harm_macro() -> jinja2.Template:
    source = (package_dir() / "macros" / "inputs" / "is_harm.sql").read_text(encoding="utf-8")
    context = {"modules": {"re": re}, "return": bool}
    return jinja2.Environment().from_string(source + "{{ _is_harm(name) }}", context)
