"""`tune` and `compare`, which run in a child process."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._program import Location, ask, option_text, words_for

_OPTIONS = {"cells", "backend", "threads", "ranks", "plan", "link", "out", "rounds"}


@dataclass(frozen=True)
class Tuning:
    """A notebook shows it as its report."""

    plan: dict[str, Any]
    """The knobs of the fastest."""
    speed: float
    """Of that plan, in cell updates a second."""
    folder: Path
    trials: list[dict[str, Any]] = field(repr=False)
    report: str = field(repr=False)
    """A whole page of HTML."""

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{html.escape(self.report)}" style="width: 100%; height: 640px; border: 0"></iframe>'


def _measure(
    command: str, recipe: Location | None, text: str | None, words: list[str], keywords: Mapping[str, Any]
) -> Tuning:
    options = {name: value for name, value in keywords.items() if name in _OPTIONS}
    settings = {name: value for name, value in keywords.items() if name not in _OPTIONS}
    answer = ask(command, recipe, text, words + words_for(options, settings))
    best, folder = answer["best"], Path(options.get("out") or answer["recipe"].replace("/", "_") + ".out")
    report = (folder / "report.html").read_text(encoding="utf-8")
    return Tuning(best["plan"], best["cell_updates_per_second"], folder, answer["trials"], report)


def tune(recipe: Location | None = None, *, text: str | None = None, budget: float = 60, **keywords: Any) -> Tuning:
    """Measures plans for `budget` seconds, and remembers the fastest for `Solver` and `paraiso run`.

    A keyword is `cells`, `backend`, `threads`, `ranks`, `link`, `plan` for knobs to keep, `out` for the folder, or else
    a parameter or a constant.
    """
    return _measure("tune", recipe, text, [f"--budget={budget}"], keywords)


def compare(
    recipe: Location | None = None, *, vary: Mapping[str, Sequence[Any]], text: str | None = None, **keywords: Any
) -> Tuning:
    """Measures every combination, as of `vary={"layout": ["soa", "aos"]}`. It takes `rounds`, and what `tune` does."""
    words = [f"--vary={name}={','.join(map(option_text, values))}" for name, values in vary.items()]
    return _measure("compare", recipe, text, words, keywords)
