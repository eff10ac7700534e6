"""Runs the program that the package holds."""

from __future__ import annotations

import functools
import json
import os
import signal
import subprocess
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

FOLDER = Path(__file__).parent
Location = str | os.PathLike[str]

_ERRORS = {2: ValueError, 3: OSError}
# By these the program would take itself for one of the ranks that Python runs on.
_SIGNS_OF_A_LAUNCH = {"OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_NUM_TASKS", "PALS_RANKID", "ALPS_APP_PE"}
_SIGNS_OF_A_LAUNCH |= {"PMI_SIZE", "PMIX_RANK"}


@functools.cache
def program() -> Path:
    """The one that uses MPI, unless this machine lacks the MPI that it was built for."""
    usual, plain = FOLDER / "bin/paraiso", FOLDER / "bin/paraiso_without_mpi"
    return plain if plain.exists() and subprocess.run([usual, "--version"], capture_output=True).returncode else usual


def main() -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), ["paraiso", *sys.argv[1:]])


def recipe_text(value: Any) -> str:
    """A Python value as a recipe would write it."""
    if isinstance(value, (np.ndarray, np.generic)):
        return recipe_text(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {recipe_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "[" + ", ".join(map(recipe_text, value)) + "]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def option_text(value: Any) -> str:
    """The same for an option or a knob, where counts along the axes are joined by x."""
    return "x".join(map(str, value)) if np.ndim(value) == 1 else recipe_text(value)


def words_for(options: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    words = [f"--set={name}={recipe_text(value)}" for name, value in settings.items()]
    for name, value in options.items():
        if name == "link" and value is not None:
            words += [f"--link={file}" for file in ([value] if isinstance(value, (str, os.PathLike)) else value)]
        elif name == "plan" and isinstance(value, Mapping):
            words += [f"--with={knob}={option_text(choice)}" for knob, choice in value.items()]
        elif value is not None:
            words.append(f"--{name}={option_text(value)}")
    return words


def ask(command: str, recipe: Location | None, text: str | None, words: Sequence[str]) -> dict[str, Any]:
    """The program's answer. Its failures become exceptions, and its warnings Python's."""
    if (recipe is None) == (text is None):
        raise TypeError("give either a recipe's name or path, or else text=")
    if recipe is not None and "\n" in os.fspath(recipe):
        raise ValueError("this is no name or path; give a recipe's own text as text=")
    line = [os.fspath(program()), command, "--json", *words, "--", "-" if recipe is None else os.fspath(recipe)]
    environment = {name: value for name, value in os.environ.items() if name not in _SIGNS_OF_A_LAUNCH}
    pipe = subprocess.PIPE
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as child:
        try:
            output, remarks = child.communicate((text or "").encode())
        except BaseException:
            child.terminate()
            raise
    said = remarks.decode(errors="replace").strip()
    if child.returncode != 0:
        message = said.replace("paraiso: error: ", "") or f"the program ended with status {child.returncode}"
        raise _ERRORS.get(child.returncode, RuntimeError)(message)
    if "warning: " in said:
        warnings.warn(said, stacklevel=3)
    answer: dict[str, Any] = json.loads(output)
    return answer
