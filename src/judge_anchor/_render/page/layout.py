"""Lays the rows out as one page of bounded size."""

import base64
import functools
import hashlib
import re
from collections.abc import Sequence
from importlib import resources
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup, escape

from judge_anchor import _wording as wording
from judge_anchor._engine.warehouse import Row
from judge_anchor._findings import (
    alarms,
    cases,
    monitors,
    next_steps,
    ranking,
    repeats,
    splits,
    views,
)
from judge_anchor._findings.answer import Answer
from judge_anchor._findings.comparison import Compared
from judge_anchor._findings.overview import Overview, read_overview
from judge_anchor._findings.reading import Listing, Reader
from judge_anchor._findings.splits import Split
from judge_anchor._findings.wins import Win
from judge_anchor._jinja_cache import bytecode_cache
from judge_anchor._render import comparison
from judge_anchor._render.page import charts, differences, spelling, svg

# With the rest of the page, which its limits on rows and names keep small, that is under 5 MB.
CHAPTERS_BYTES = 4_600_000
PAGE_BYTES = 4_900_000
# The room that the lists of cases have at least.
CASES_BYTES = 1_000_000
TEXT_CHARACTERS = 50_000
NAME_CHARACTERS = 120
SENTENCE_CHARACTERS = 1500
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
# Where a list of cases goes. No user's text can spell it, as < is escaped.
PLACE = re.compile(r"<!--cases (\d+)-->")


class Entry(NamedTuple):
    """A view, as the page's menus name it. One without a decision has nothing to compare."""

    number: int
    title: str
    lead: Compared | Split | None


class Chapter(NamedTuple):
    """The views that share a rubric and a base: what shows at once, and what is behind Details."""

    entries: list[Entry]
    main: str
    details: str = ""


Subject = Compared | Split | Row


def render_answer(answer: Answer) -> str:
    """The answer and its charts alone, for a notebook."""
    template = _templates(answer.settings).get_template("notebook.html.jinja")
    return template.render(answer=answer, leads=answer.overview.leads[: views.MAX_VIEWS])


def render_comparison(compared: Compared) -> str:
    """Its tables, and a chart of the intervals, for a notebook."""
    templates = _templates({"alpha": compared.alpha, "period": "month"})
    return templates.get_template("comparison.html.jinja").render(compared=compared)


def render_comparison_page(compared: Compared, evidence: ranking.Evidence) -> str:
    templates = _templates({"alpha": compared.alpha, "period": "month"})
    lists = templates.globals["lists"] = _CaseLists(None, templates)
    templates.globals["include_text"] = False
    chapter = _ranking_chapter(templates, compared, evidence, 1)
    return lists.fill(_page(templates, [chapter], project=None))


def render_page(
    reader: Reader,
    include_text: bool = False,
    notes: Sequence[str] = (),
    overview: Overview | None = None,
) -> str:
    overview = overview or read_overview(reader)
    templates = _templates(reader.settings)
    lists = _CaseLists(reader if include_text else None, templates)
    templates.globals.update(
        advice=reader.advice,
        candidates=views.candidates(reader),
        end=reader.end,
        include_text=include_text,
        lists=lists,
        name_of=reader.name_of,
        overview=overview,
        since=reader.selection.since,
    )
    is_of_releases = any(not isinstance(one, Split) or one.is_step for one in overview.leads)
    idle = [] if is_of_releases and not views.leading_periods(reader) else views.idle_sets(reader)
    subjects: list[Subject] = [*overview.leads, *overview.others, *idle]
    by_chapter: dict[object, list[Subject]] = {}
    for subject in subjects[: views.MAX_VIEWS]:
        by_chapter.setdefault(_chapter_of(subject), []).append(subject)
    chapters: list[Chapter] = []
    shown = size = 0
    for own in by_chapter.values():
        chapter = _chapter(reader, templates, overview, own, shown + 1, include_text)
        size += len((chapter.main + chapter.details).encode())
        if size > CHAPTERS_BYTES - CASES_BYTES:
            break
        chapters.append(chapter)
        shown += len(own)
    project = {
        "anchor_sets": views.anchor_sets(reader),
        "as_of": reader.selection.period,
        "notes": [*overview.remarks, *notes],
        "problems": views.problems(reader),
        "views_left_out": len(subjects) - shown,
    }
    return lists.fill(_page(templates, chapters, project))


def _page(templates: jinja2.Environment, chapters: list[Chapter], project: Row | None) -> str:
    """A comparison's page has no `project`."""
    script = _asset("tablesort/tablesort.min.js") + _asset("page.js")
    return templates.get_template("page.html.jinja").render(
        entries=[entry for chapter in chapters for entry in chapter.entries],
        main=Markup("".join(chapter.main for chapter in chapters)),
        details=Markup("".join(chapter.details for chapter in chapters)),
        project=project,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _chapter_of(subject: Subject) -> object:
    if isinstance(subject, Compared):
        return id(subject)
    row = subject.row if isinstance(subject, Split) else subject
    if isinstance(subject, Win):
        return row["app"], subject.earlier, subject.later, "wins"
    base = (row["basis"], row["label"]) if "basis" in row else row["anchor_set"]
    return row["app"], row["rubric"], base


def _chapter(
    reader: Reader,
    templates: jinja2.Environment,
    overview: Overview,
    own: list[Any],
    first_number: int,
    include_text: bool,
) -> Chapter:
    if isinstance(own[0], Compared):
        evidence = ranking.read_evidence(reader.project, own[0])
        return _ranking_chapter(templates, own[0], evidence, first_number)
    entries = [_entry(number, one) for number, one in enumerate(own, first_number)]
    context: Row = {
        "entries": entries,
        "next_steps": lambda split: next_steps.for_finding(reader, overview, split, include_text),
    }
    if isinstance(own[0], Win):
        return Chapter(entries, templates.get_template("wins.html.jinja").render(context))
    read = [
        views.read_view(reader, *((one.row, one) if isinstance(one, Split) else (one, None)))
        for one in own
    ]
    key, split = read[0].key, read[0].split
    context |= {"views": read, "judges": views.judges_of(reader, key), "monitors": None}
    context |= {"broken": None, "replayed": None, "flips": None, "flaky": None, "panels": []}
    if run := context["judges"].run:
        context["flips"] = cases.flips(reader, run)
    if split and key["evidence"] == "replay":
        context["replayed"] = cases.replayed(reader, key)
    if key.get("basis") == "release":
        context["broken"] = cases.broken(reader, key)
        context["breaks"] = cases.read_breaks(reader, cases.of_release(reader, key))
        context["reliability"], context["flaky"] = repeats.of_step(reader, key)
    if "basis" in key:
        context["panels"] = repeats.panel_remarks(reader, [key])
    else:
        context["monitors"] = monitors.read_monitors(reader, key)
    parts = (templates.get_template(f"{name}.html.jinja") for name in ("chapter", "details"))
    return Chapter(entries, *(template.render(context) for template in parts))


def _entry(number: int, subject: Split | Row) -> Entry:
    row = subject.row if isinstance(subject, Split) else subject
    metric = wording.words(row["metric"])
    if not isinstance(subject, Split):
        title = f"{splits.rubric_name(row, _short)}, {_short(row['anchor_set'])}"
        return Entry(number, f"{title} ({metric})", None)
    title = f"{splits.rubric_name(row, _short)}, {subject.sides(_short)}"
    about = subject.title(_short) if isinstance(subject, Win) else f"{title} ({metric})"
    return Entry(number, about, subject)


def _ranking_chapter(
    templates: jinja2.Environment, compared: Compared, evidence: ranking.Evidence, number: int
) -> Chapter:
    scores = [split for split in compared.splits if not split.unit or split.decision == "fail"]
    rubrics = list(dict.fromkeys(splits.rubric_name(split.row, _short) for split in scores))
    about = ", ".join(
        filter(None, [wording.first_few(rubrics, len(rubrics)), compared.sides(_short)])
    )
    entry = Entry(number, about, compared)
    main = templates.get_template("ranking.html.jinja").render(
        entry=entry,
        compared=compared,
        evidence=evidence,
        leading=ranking.leading_rubric(compared),
        wins=[Win.of_row(row) for row in compared.win_rates],
        steps=next_steps.for_comparison(compared),
    )
    return Chapter([entry], main)


def _short(name: str) -> str:
    return name[:NAME_CHARACTERS]


class _CaseLists:
    """A template asks for a list, and it is filled in once the room that is left is known."""

    def __init__(self, texts: Reader | None, templates: jinja2.Environment) -> None:
        """`texts` reads the cases' texts, where they are wanted."""
        self._texts, self._templates = texts, templates
        self._asked: list[tuple[str, Listing, Row | None]] = []

    def place(self, kind: str, listing: Listing, run: Row | None = None) -> Markup:
        """`kind` names a macro of cases.html.jinja."""
        self._asked.append((kind, listing, run))
        return Markup(f"<!--cases {len(self._asked) - 1}-->" if listing.rows else "")

    def fill(self, page: str) -> str:
        """Short lists go first, and leave what they do not need to the long ones."""
        room = PAGE_BYTES - len(page.encode())
        numbers = sorted(map(int, PLACE.findall(page)), key=lambda n: len(self._asked[n][1].rows))
        filled = {}
        for done, number in enumerate(numbers):
            filled[number] = self._list(*self._asked[number], room // (len(numbers) - done))
            room -= len(filled[number].encode())
        return PLACE.sub(lambda place: filled[int(place[1])], page)

    def _list(self, kind: str, listing: Listing, run: Row | None, room: int) -> str:
        macros: Any = self._templates.get_template("cases.html.jinja").module
        # A row has up to five texts, and a character takes up to five bytes.
        characters = min(TEXT_CHARACTERS, room // 30)
        rows: Any = listing.rows
        if self._texts:
            rows = cases.with_texts(self._texts, listing.rows, run, characters)
        kept = []
        for row in rows:
            cells = getattr(macros, f"{kind}_row")(row, characters)
            if (room := room - len(cells.encode()) - len("<tr></tr>")) < 0:
                break
            kept.append(cells)
        left_out = listing.left_out + len(listing.rows) - len(kept)
        return str(getattr(macros, kind)({"rows": kept, "left_out": left_out}))


def _templates(settings: dict[str, Any]) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("judge_anchor._render.page"),
        bytecode_cache=bytecode_cache(),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
        finalize=_as_name,
    )
    for name in ("points", "percent", "interval", "count", "number", "p_value", "day", "typeset"):
        templates.filters[name] = getattr(spelling, name)
    templates.filters["words"] = wording.words
    templates.filters["period"] = functools.partial(spelling.period_name, period=settings["period"])
    templates.filters["sentences"] = functools.partial(_shortened, limit=SENTENCE_CHARACTERS)
    templates.filters["lead_and_rest"] = spelling.lead_and_rest
    templates.tests["figure"] = spelling.is_figure
    templates.filters["shortened"] = _shortened
    templates.globals.update(
        alarms=alarms,
        charts=charts,
        compare_texts=differences.compare_texts,
        earlier_pass_rate=cases.earlier_pass_rate,
        ranking=ranking,
        repeats=repeats,
        comparison=comparison,
        spelling=spelling,
        splits=splits,
        svg=svg,
        short=_short,
        quoted=lambda name: f'"{_short(name)}"',
        settings=settings,
        confidence=wording.confidence(settings["alpha"]),
    )
    return templates


def _as_name(value: Any) -> Any:
    """Any text that a template prints is held to a name's length, unless a filter says more."""
    is_plain = value is None or (isinstance(value, str) and not isinstance(value, Markup))
    return _shortened(value, NAME_CHARACTERS) if is_plain else value


def _shortened(text: str | None, limit: int) -> Markup:
    """HTML has no place for control characters."""
    if text is None:
        return Markup(spelling.MISSING)
    kept = CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text[:limit])
    return escape(f"{kept}\N{HORIZONTAL ELLIPSIS}" if len(text) > limit else kept)


def _asset(name: str) -> Markup:
    file = resources.files("judge_anchor._render.page") / "templates" / name
    return Markup(file.read_text(encoding="utf-8"))
