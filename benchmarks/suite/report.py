"""Turns results into Markdown, and puts that into the performance page."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .cases import FFTW, Case
from .contestants import BenchmarkError
from .results import TUNED, UNTUNED, Result

BEGIN, END = "<!-- benchmarks: begin -->", "<!-- benchmarks: end -->"

SPEED_COLUMNS = (
    "case",
    "untuned",
    "tuned",
    "untuned / tuned",
    "baseline",
    "its speed",
    "tuned / baseline",
    "target",
    "roofline, 1 thread",
    "roofline, all threads",
)
SETTINGS_COLUMNS = ("case", "Paraiso's tuned plan", "the others' best settings and speeds")

LEGEND = """\
Speeds are in millions of cell updates per second, on all threads, in double precision unless stated. A ratio is
the median of the ratios within rounds. The roofline assumes one pass over memory per stage, so a plan that takes
several stages or steps in a pass can exceed 100% of it. The times of Paraiso, Athena++ and the yardsticks include
boundaries. Those of the other peers do not: the ghost cells for heat's walls and for lbmpy's periodic box are filled
off the clock, and the wave is zero beyond the grid, which costs Devito nothing."""


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))


def millions(speed: float) -> str:
    return f"{speed / 1e6:.{1 if speed < 1e8 else 0}f}"


def speed_row(case: Case, result: Result) -> list[str]:
    baseline = max((name for name in result.rivals if name != FFTW), key=result.speed)
    shares = result.speed_on_one_thread / result.roof_on_one_thread, result.speed(TUNED) / result.roof_on_all_threads
    return [
        case.title,
        millions(result.speed(UNTUNED)),
        millions(result.speed(TUNED)),
        f"{result.ratio(UNTUNED, TUNED):.2f}",
        baseline,
        millions(result.speed(baseline)),
        f"**{result.ratio(TUNED, baseline):.2f}**",
        f"{case.target:.2f}" if case.target else "",
        *(f"{share:.0%}" if case.has_roofline else "" for share in shares),
    ]


def settings_row(case: Case, result: Result) -> list[str]:
    rivals = (f"{name}: {result.settings[name]} ({millions(result.speed(name))})" for name in result.rivals)
    return [case.title, f"`{result.settings[TUNED]}`", "; ".join(rivals)]


def conditions_paragraphs(measured: Sequence[tuple[Case, Result]]) -> list[str]:
    """Rows that come from different runs of the suite each keep their own conditions."""
    titles: dict[str, list[str]] = {}
    for case, result in measured:
        titles.setdefault(result.conditions, []).append(case.title)
    if len(titles) == 1:
        return list(titles)
    return [f"*{'; '.join(cases)}:*\n{conditions}" for conditions, cases in titles.items()]


def render(cases: Sequence[Case], results: dict[str, Result]) -> str:
    measured = [(case, results[case.name]) for case in cases if case.name in results]
    speeds = table(SPEED_COLUMNS, (speed_row(*pair) for pair in measured))
    settings = table(SETTINGS_COLUMNS, (settings_row(*pair) for pair in measured))
    return "\n\n".join([speeds, LEGEND, *conditions_paragraphs(measured), settings])


def write_into(page: Path, text: str) -> None:
    print(text)
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise BenchmarkError(f"{page} needs the line {BEGIN}, and later the line {END}")
    page.write_text(f"{before}{BEGIN}\n{text}\n{END}{after}", encoding="utf-8")
