"""The Tune page."""

import streamlit as st

from relsim_core.models.base import Ability
from relsim_core.ui.frame import link_to
from relsim_core.ui.text import notice, title
from relsim_core.ui.training import show_training
from relsim_core.ui.tune.channels import tune_channels
from relsim_core.ui.tune.live import tune_live
from relsim_core.ui.tune.saving import save_menu
from relsim_core.ui.view import View


def draw(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        title("Tune", view.task.name)
        save_menu(view)
    if view.config.can(Ability.TUNE_LIVE):
        tune_live(view)
    elif view.config.can(Ability.WEIGH_CHANNELS):
        tune_channels(view)
    elif view.config.can(Ability.TRAIN_SLOWLY):
        show_training(view.run().system)
    else:
        notice(f"{view.config.system} has no weights to move.")
        if view.config.can(Ability.GROUP_FEATURES):
            link_to("Grammar", "Switch its feature groups on and off")
