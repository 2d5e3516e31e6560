"""Run a command in this process, which spares it the seconds that a new one takes to start."""

from typer.testing import CliRunner

from relsim_core.cli import app


def invoke(*arguments):
    """Click's result. A `RelSimError` is raised, where `relsim` itself would print it."""
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def command(*arguments):
    """What a command prints."""
    result = invoke(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout
