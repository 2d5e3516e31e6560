"""The `relsim` command."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from relsim_core.errors import RelSimError

COMMANDS = {
    "app": "Open the workbench in the browser.",
    "import": "Keep a dataset under a name, or bring in a new version of it.",
    "fetch": "Download a benchmark.",
    "convert": "Write a dataset in another format.",
    "export": "Write a dataset with your labels, tags and notes.",
    "evaluate": "Fit a system, and score it.",
    "compare": "Score systems, runs and your own predictions side by side.",
    "score": "Score a file of answers against a key.",
    "runs": "List, note and repeat recorded runs.",
    "tables": "Compute a paper's tables, beside the published figures.",
    "audit": "List the training labels that are most likely wrong.",
    "train": "Fit a system, and save it.",
    "predict": "Label new examples.",
    "extract": "Find mentions and their relations in raw text.",
    "inspect": "Show two nouns' hypernyms, co-hyponyms and paraphrases.",
    "mine": "Mine the evidence for a dataset ahead of use.",
    "grammar": "Train, run and score the parser behind maxent.",
    "tagger": "Train the part-of-speech tagger that corpus mining uses.",
}
"""What `--help` lists. Each is the `app` of a module of that name in `relsim_core.commands`."""


def load_command(name: str) -> Any:
    module = import_module(f"relsim_core.commands.{'importing' if name == 'import' else name}")
    return typer.main.get_command(module.app)


class _Commands(TyperGroup):
    """Imports only the command that is run, so that none waits for another's libraries."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, help=summary) for name, summary in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and load_command(name), rest


app = typer.Typer(
    cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@app.callback()
def relsim() -> None:
    """Classify and explain semantic relations between nominals."""


def main() -> None:
    # At the default of 700, collections take a fifth of the time that importing and loading do.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe its legacy code page, which holds neither a table's Δ nor most users' text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        # On Windows, Click would turn the glob of `--corpus "*.txt"` into many arguments.
        app(windows_expand_args=False)
    except (RelSimError, OSError) as error:
        sys.exit(f"relsim: {error}")


if __name__ == "__main__":
    main()
