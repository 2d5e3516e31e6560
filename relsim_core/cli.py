"""The `relsim` command."""

import gc
import importlib
import io
import pkgutil
import sys

import typer

from relsim_core import commands
from relsim_core.errors import RelSimError

app = typer.Typer(
    help="Classify and explain semantic relations between nominals.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in pkgutil.iter_modules(commands.__path__):
    if not _module.name.startswith("_"):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{_module.name}").app)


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
