import os
from itertools import cycle

from playwright.sync_api import expect

from benchmarks.faults.writers import WRITERS, losses, write_at_once
from tests.ui.browsing import settle, visit


def test_eight_writers_lose_nothing_beside_a_dashboard_which_later_reports_damage(page, url, store):
    titles = cycle(("Cases", "Compare", "Sign-off", "Overview"))

    def turn_the_page():
        page.get_by_test_id("stTopNavLink").filter(has_text=next(titles), visible=True).click()
        settle(page)
        assert page.locator("[role=alert]").all_inner_texts() == []

    visit(page, url)
    written = write_at_once(store, rounds=1, cases=3, meanwhile=turn_the_page)
    assert len(written) == WRITERS
    assert losses(store, written, cases=3) == []

    os.truncate(store.path, 20_000)
    expect(page.get_by_role("alert")).to_contain_text("The store is damaged")
