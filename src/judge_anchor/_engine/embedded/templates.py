"""The package's Jinja: compiled once, kept in the user's cache, and called as dbt calls it."""

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2.utils import missing

from judge_anchor._jinja_cache import bytecode_cache
from judge_anchor.errors import Unfinished

MATERIALIZATION = re.compile(r"materialization (\w+), (?:default|adapter='(\w+)')")
MACRO = re.compile(r"{%-? macro (\w+)")


def unknown(what: str) -> Unfinished:
    return Unfinished(f"The package asks for {what}, which only dbt itself knows.")


class Known:
    """An object of dbt's, with the given members and no others."""

    def __init__(self, label: str, /, **members: Any) -> None:
        vars(self).update(members, _label=label)

    def __getattr__(self, name: str) -> NoReturn:
        raise unknown(f"{self._label}.{name}")


class Macros:
    """Macros by name, each loaded when it is first called. They read `context` at every call."""

    def __init__(self, files: Iterable[Path], context: dict[str, Any]) -> None:
        self._files = {name: path for path in files for name in _names(path)}
        self._module = functools.cache(lambda path: template(path).make_module(context, True))

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __iter__(self) -> Any:
        return iter(self._files)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in self._files:
            raise unknown(f"the macro {name}")
        macro = getattr(self._module(self._files[name]), f"macro_{name}")

        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                return macro(*arguments, **keywords)
            except _Return as returned:
                return returned.args[0]

        setattr(self, name, call)
        return call


class _Return(Exception):
    pass


def _return(value: Any) -> NoReturn:
    raise _Return(value)


class _Undefined(jinja2.Undefined):
    """An absent key or argument is false, as in dbt. A name that nothing defines is an error."""

    def __init__(self, hint: Any = None, obj: Any = missing, name: Any = None, **rest: Any) -> None:
        if hint is None and obj is missing:
            raise unknown(name)
        super().__init__(hint, obj, name, **rest)


def _source(path: Path | str) -> str:
    """A materialization is a macro by another name."""
    text = MATERIALIZATION.sub(
        lambda found: f"macro {found[2] or 'default'}__materialize_{found[1]}()",
        Path(path).read_text(encoding="utf-8"),
    )
    return text.replace("endmaterialization", "endmacro")


@functools.cache
def _names(path: Path) -> list[str]:
    return MACRO.findall(_source(path))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        # Jinja exports no macro whose name starts with an underscore.
        loader=jinja2.FunctionLoader(lambda path: MACRO.sub(_exported, _source(path))),
        bytecode_cache=bytecode_cache(),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        undefined=_Undefined,
        optimized=False,
        cache_size=-1,
    )
    environment.filters |= {"as_bool": bool, "as_native": lambda value: value}
    return environment


def _exported(macro: re.Match[str]) -> str:
    return macro[0].removesuffix(macro[1]) + f"macro_{macro[1]}"


def template(path: Path) -> jinja2.Template:
    return _environment().get_template(str(path))


@functools.cache
def inline(text: str) -> Callable[[dict[str, Any]], Any]:
    """Renders a hook or a value in YAML. One lone expression keeps its type."""
    if lone := re.fullmatch(r"{{((?:(?!}}).)*)}}", text.strip(), re.DOTALL):
        return _environment().compile_expression(lone[1])
    return _environment().from_string(text).render


GLOBALS = {**jinja2.defaults.DEFAULT_NAMESPACE, "return": _return}
