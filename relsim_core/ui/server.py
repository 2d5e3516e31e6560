"""Start the app's server."""

import os

from streamlit.web.cli import main as streamlit

from relsim_core.paths import APP_ROOT

DATA_VARIABLE, MODEL_VARIABLE = "RELSIM_APP_DATA", "RELSIM_APP_MODEL"


def serve(data: str, model: str | None, port: int | None, open_browser: bool) -> None:
    os.environ.update({DATA_VARIABLE: data, MODEL_VARIABLE: model or ""})
    # As a flag, so that no setting of the user's for other Streamlit apps can open this one to the network.
    flags = ["--server.address=127.0.0.1", *[f"--server.port={port}"] * bool(port)]
    streamlit(["run", str(APP_ROOT / "app.py"), *flags, *["--server.headless=true"] * (not open_browser)])
