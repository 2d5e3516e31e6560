from playwright.sync_api import expect

from relsim_core.evaluation.runs import Run
from relsim_core.models.maxent.system import MaxEnt
from relsim_core.workspace.loading import load_dataset
from tests.browser.harness import settle, visit


def test_a_tree_its_clusters_and_the_feature_groups(page, server):
    task = load_dataset("sample-multiway").tasks[0]
    visit(page, f"{server.url}/Grammar?data=sample-multiway")
    expect(page.locator(".relsim-tree .relsim-modifier").last).to_contain_text(task.test[0].modifier[-3:])

    page.get_by_label("Sentence").fill("The <e1>box</e1> contained two <e2>pencils</e2> <img src=//x>.")
    page.keyboard.press("Enter")
    expect(page.locator(".relsim-tree .word").nth(2)).to_have_text("contained")
    settle(page)
    assert page.locator(".relsim-tree img").count() == 0
    expect(page.locator(".relsim-tree .between")).to_have_count(2)
    article = page.locator(".relsim-tree .tag").first
    article.click()
    expect(page.locator(".relsim-heading").first).to_contain_text(f"{article.inner_text()}:")
    expect(page.locator(".relsim-chip").first).to_have_text("the")

    page.get_by_role("tab", name="Clusters").click()
    page.get_by_placeholder("Clusters that hold this word").fill("into")
    page.keyboard.press("Enter")
    expect(page.locator(".relsim-row").first).to_contain_text("into")
    expect(page.locator(".relsim-row").first).to_contain_text("Entity-Destination")

    page.get_by_role("tab", name="Feature groups").click()
    page.get_by_text("clusters", exact=True).click()
    expect(page.locator(".relsim-figure b").last).to_have_text("+0.00")
    settle(page)
    page.get_by_text("between", exact=True).click()
    score = Run(task, MaxEnt(["surrounding", "between", "open-class", "tags"]).fit(task.train)).outcome().score
    expect(page.locator(".relsim-figure b").first).to_have_text(f"{score:.2f}")
    settle(page)
