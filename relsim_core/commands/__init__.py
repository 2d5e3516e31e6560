"""The commands of `relsim`. Each module has a Typer `app` and imports the core only when it runs."""
