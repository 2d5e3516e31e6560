from typer.testing import CliRunner

from relsim_core.cli import app


def invoke(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def command(*arguments):
    """What a command prints, run in this process."""
    result = invoke(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout
