"""What holds on every page: clicks land, links mean what they say, and Back goes back."""

import pandas as pd
from playwright.sync_api import expect

from relsim_core.ui.frame import PAGES
from tests.browser.harness import choose, drag, settle, slider_weights, visit

# The browser's own test of what a click would hit, at the middle of each control that is not scrolled out of sight.
OUT_OF_REACH = """() => {
  const controls = "a, button, input, textarea, summary, [role=tab], [role=slider], [role=button], [data-pick]";
  const missed = [];
  let tried = 0;
  for (const control of document.querySelectorAll(controls)) {
    const box = control.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const shown = control.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (!shown || box.width < 3 || box.height < 3 || control.disabled || y > innerHeight) continue;
    let scrolledAway = false;
    for (let parent = control.parentElement; parent; parent = parent.parentElement) {
      const frame = parent.getBoundingClientRect();
      const outside = y < frame.top || y > frame.bottom || x < frame.left || x > frame.right;
      if (outside && getComputedStyle(parent).overflow !== "visible") scrolledAway = true;
    }
    if (scrolledAway) continue;
    tried++;
    const hit = document.elementFromPoint(x, y);
    const widget = control.closest("label, [data-testid=stSlider], .relsim-triangle") ?? control;
    if (!widget.contains(hit)) missed.push(`${control.outerHTML.slice(0, 150)} under ${hit?.outerHTML.slice(0, 150)}`);
  }
  const main = document.querySelector("[data-testid=stMain]");
  if (main.scrollWidth > main.clientWidth) missed.push("the page is wider than the window");
  return { tried, missed };
}"""


def test_every_control_of_every_page_takes_a_click_at_its_middle(page, server):
    # This puts a button at the very top of each page.
    visit(page, f"{server.url}/?labels=original")
    missed = []
    for name in PAGES:
        page.locator(".st-key-menu").get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · RelSim")
        settle(page)
        assert page.locator(".relsim-error").count() == 0, name
        for width in (900, 1920, 1366):
            page.set_viewport_size({"width": width, "height": 900})
            page.wait_for_timeout(150)
            found = page.evaluate(OUT_OF_REACH)
            assert found["tried"] > len(PAGES)
            missed += [f"{name} at {width} px: {control}" for control in found["missed"]]
    assert missed == []
    box = page.get_by_role("button", name="Use my corrections").bounding_box()
    assert box["y"] < 60
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.get_by_text("Scores leave out your corrections")).to_be_hidden()


def test_a_link_to_what_the_workspace_lacks_shows_nothing_in_its_place(page, server, tmp_path):
    wanted = {"data": "theirs", "task": "Unknown", "source": "corpus", "model": str(tmp_path)}
    visit(page, f"{server.url}/Tune?" + "&".join(f"{name}={value}" for name, value in wanted.items() if name != "data"))
    for value in list(wanted.values())[1:]:
        expect(page.get_by_role("alert")).to_contain_text(f"“{value}”")
        assert page.locator(".relsim-figure").count() == 0
        page.get_by_role("button", name="Go on").click()
    expect(page.locator(".relsim-tuner")).to_be_visible()
    visit(page, f"{server.url}/?data=theirs")
    expect(page.get_by_role("alert")).to_contain_text("“theirs”")
    assert page.locator(".relsim-verdict").count() == 0
    choose(page, "Data", "sample")
    expect(page.locator(".relsim-verdict")).to_be_visible()


def test_a_select_box_half_below_the_fold_stays_open_at_its_first_click(page, server):
    visit(page, server.url)
    box = page.get_by_role("combobox", name="System").bounding_box()
    page.set_viewport_size({"width": 1366, "height": int(box["y"]) + 15})
    page.mouse.click(box["x"] + box["width"] + 10, box["y"] + 6, delay=120)  # On its arrow.
    page.wait_for_timeout(300)
    assert page.get_by_role("option", name="maxent").is_visible()


def test_each_press_of_back_undoes_one_action(page, server):
    visit(page, f"{server.url}/Tune?task=Product-Producer")
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_text("1 of ", exact=False).first).to_be_visible()
    settle(page)
    first = page.locator(".relsim-sentence").inner_text()
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator(".relsim-sentence")).not_to_have_text(first)
    settle(page)
    page.go_back()
    expect(page.locator(".relsim-sentence")).to_have_text(first)
    settle(page)
    page.go_back()
    expect(page.locator(".relsim-title")).to_have_text("Tune Product-Producer")


def test_tuning_waits_while_other_data_is_open(page, server):
    visit(page, f"{server.url}/Tune")
    list(drag(page, "w_rel", [0.9]))
    moved = slider_weights(page)
    expect(page.get_by_text(f"Now: weights {moved},")).to_be_visible()
    choose(page, "Data", "sample-multiway")
    expect(page.locator(".relsim-title")).not_to_contain_text("Cause-Effect")
    settle(page)
    page.reload()
    settle(page)
    assert slider_weights(page) != moved
    choose(page, "Data", "sample")
    expect(page.get_by_text(f"Now: weights {moved},")).to_be_visible()


def test_a_download_holds_what_was_typed_just_before(page, server):
    visit(page, f"{server.url}/Errors")
    page.locator(".relsim-action").first.click()
    page.get_by_role("textbox", name="Note").fill("typed a moment ago")
    with page.expect_download() as download:
        page.get_by_role("button", name="Error report").click()
    assert pd.read_csv(download.value.path())["note"].dropna().tolist() == ["typed a moment ago"]
