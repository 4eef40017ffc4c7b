import sys

import lab
from tests.ui.apps import opened, text_of


def test_an_outside_engines_signals_are_never_shown_as_the_labs(shop, cases):
    def ours(_query):
        return [{"name": name, "score": 1, "score_breakdown": {"seed": 0.25}} for name in ("searchOrders", "getOrder")]

    run = lab.run_suite(cases, shop, engine=ours)
    shown = text_of(opened("cases", run=run.run_id, case="order"))
    assert all(words in shown for words in (">seed<", ">Unexplained<", "0.750"))
    assert "Text match" not in shown
    assert "Text match" in text_of(opened("cases", run=lab.run_suite(cases, shop).run_id, case="order"))


def test_the_browser_chooses_only_among_declared_engines(shop, cases, write, monkeypatch, tmp_path):
    lab.run_suite(cases, shop)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    write("browsed_engine.py", "def search(query):\n    return ['cancelOrder']")
    refused = opened("inputs", tab="try", query="orders", engine="browsed_engine:search")
    assert ("There is no engine" in text_of(refused), "browsed_engine" in sys.modules) == (True, False)
    monkeypatch.setenv("TOOLLAB_CONFIG", str(write("toollab.toml", '[engines.ours]\npython = "browsed_engine:search"')))
    assert "cancel<wbr>Order" in text_of(opened("inputs", tab="try", query="orders", engine="ours"))
