"""The templates that `run` keeps in the user's cache for its next process."""

import jinja2
import pytest
from dbt_common.clients.jinja import MacroFuzzEnvironment, get_environment

from judge_anchor import shortcuts, templates

SOURCE = "{% for n in numbers if n is odd %}{{ n * 2 }} é{% endfor %}"


@pytest.fixture
def render(tmp_path, monkeypatch):
    """Renders a template as a new process would, with nothing but the cache's file."""
    monkeypatch.setattr(templates, "_cache_file", lambda: tmp_path / "cache" / "templates.bin")

    def in_new_process(source):
        monkeypatch.setattr(templates, "_made", {})
        monkeypatch.setattr(templates, "_saved", {})
        with shortcuts.taken(is_own=True):
            environment = get_environment()
            loops = list(environment.parse(source).find_all(jinja2.nodes.For))
            return len(loops), environment.from_string(source).render({"numbers": [1, 2, 3]})

    return in_new_process


def test_a_kept_template_is_not_parsed_again_and_an_edited_one_is(render, monkeypatch):
    assert render(SOURCE) == (1, "2 é6 é")
    assert render(SOURCE.replace("2", "3")) == (1, "3 é9 é")
    monkeypatch.setattr(MacroFuzzEnvironment, "_parse", None)
    assert render(SOURCE) == (1, "2 é6 é")


@pytest.mark.parametrize("kept_bytes", [0, 100])
def test_a_cache_that_was_cut_off_is_made_anew(render, kept_bytes):
    render(SOURCE)
    path = templates._cache_file()
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert render(SOURCE) == (1, "2 é6 é")
    assert path.stat().st_size > 100


def test_a_cache_that_cannot_be_written_is_done_without(render, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert render(SOURCE) == (1, "2 é6 é")
