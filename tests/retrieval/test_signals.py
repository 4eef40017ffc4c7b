"""Each signal of the lexical engine, and what a profile does to it."""

import pytest

from tests.builders import mcp_tool, mcp_tools, notes_server, openapi, operation, ranked, retriever_of, shop_spec


def explain(query, name, profile="", catalog=None):
    return retriever_of(catalog or shop_spec(), profile).retrieve(query, 8).explain(name)


@pytest.mark.parametrize(
    ("signal", "query", "winner", "sibling", "words"),
    [
        ("seed", "cancel an order", "cancelOrder", "updateOrder", ("cancel", "order")),
        ("action_match", "modify an order", "updateOrder", "getOrder", ("modify",)),
        ("action_match", "make an order", "createOrder", "updateOrder", ("make",)),
        ("resource_match", "get an invoice", "getInvoice", "getOrder", ("invoice",)),
        ("module_match", "search in billing", "searchInvoices", "searchOrders", ("billing",)),
        ("shape_match", "how many orders", "countOrders", "searchOrders", ("how many",)),
        ("shape_match", "show the orders", "searchOrders", "getOrder", ("orders",)),
        ("shape_match", "order details", "getOrder", "searchOrders", ("details",)),
        ("contract_match", "invoice 77", "getInvoice", "searchInvoices", ("invoice 77",)),
    ],
)
def test_a_signal_separates_siblings_and_names_its_words(signal, query, winner, sibling, words):
    won, lost = explain(query, winner), explain(query, sibling)
    assert won.rank == 1
    assert won.score_breakdown[signal] > lost.score_breakdown[signal]
    assert won.matched[signal] == words


@pytest.mark.parametrize(("value", "field"), [("ann@example.com", "email"), ("2024-01-31", "date")])
def test_a_value_in_the_query_favours_the_tool_that_can_take_it(value, field):
    catalog = [mcp_tool("find_user_1", "", "name"), mcp_tool("find_user_2", "", field)]
    explained = explain(f"find user: {value}", "find_user_2", catalog=catalog)
    assert (explained.rank, explained.matched["contract_match"]) == (1, (value,))


def test_naming_a_resource_is_not_giving_its_id():
    assert explain("how many orders", "getOrder").score_breakdown["contract_match"] == 0


def test_a_field_that_a_tool_produces_is_evidence():
    assert set(ranked(retriever_of(shop_spec()), "carrier")) == {"getShipment", "searchShipments"}


def test_a_tag_is_a_domain():
    spec = openapi({f"GET /{tag[0]}/reports": operation(tag[0], tags=[tag]) for tag in ("finance", "people")})
    assert explain("people reports", "p", catalog=spec).matched["module_match"] == ("people",)


def test_a_deletion_that_nobody_asked_for_loses_points_and_says_why():
    explained = explain("show the order", "deleteOrder")
    assert explained.score_breakdown["action_match"] < 0
    assert explained.matched["action_match"] == ("no request to delete",)


def test_unknown_metadata_contributes_nothing():
    explained = explain("unknown widgets", "frobnicate", catalog=mcp_tools(frobnicate="Widgets", other="Gadgets"))
    assert [signal for signal, points in explained.score_breakdown.items() if points] == ["seed"]


@pytest.mark.parametrize(
    ("query", "action", "shape"),
    [
        ("which notes mention tax", "read", "list"),
        ("how do I add a note", "create", "mutation"),
        ("the number of notes", "unknown", "count"),
        ("the phone number of a note", "unknown", "single"),
        ("do not delete, just show the note", "read", "single"),
        ("the draft of a note", "unknown", "single"),
    ],
)
def test_the_action_and_shape_are_read_from_the_query(query, action, shape):
    reading = retriever_of(notes_server()).retrieve(query, 8).ranking.reading
    assert (reading.action, reading.shape) == (action, shape)


@pytest.mark.parametrize(
    ("profile", "query", "name"),
    [
        ('[resource_aliases]\nparcel = "shipment"', "which parcels are late", "searchShipments"),
        ('[resource_aliases]\nparcel = "shipment"', "show parcel 77", "getShipment"),
        ('[resource_aliases]\n"소포" = "shipment"', "get 소포를", "getShipment"),
        ('[resource_aliases]\nbill = "invoice"\n"bill of lading" = "shipment"', "a bill of lading", "getShipment"),
        ('[action_aliases]\nscrap = "delete"', "scrap the order", "deleteOrder"),
        ('[action_aliases]\n"ring up" = "create"', "ring up an order", "createOrder"),
        ('[module_aliases]\nwarehouse = "logistics"', "search the warehouse", "searchShipments"),
        ('[tools.cancelOrder]\naliases = ["undo purchase"]', "undo my purchase", "cancelOrder"),
        ('[tools.getShipment]\nprimary_resource = "parcel"', "get the parcel", "getShipment"),
        ('[tools.getShipment]\npath_module = "depot"', "get from the depot", "getShipment"),
        (
            '[tools.cancelOrder]\ncanonical_action = "delete"\n[tools.deleteOrder]\ncanonical_action = "action"',
            "trash the order",
            "cancelOrder",
        ),
    ],
)
def test_an_alias_or_override_brings_the_tool_to_the_top(profile, query, name):
    assert explain(query, name).rank != 1
    assert explain(query, name, profile).rank == 1


def test_an_alias_is_shown_as_the_evidence_and_is_no_unknown_word():
    retrieval = retriever_of(shop_spec(), '[resource_aliases]\nparcel = "shipment"').retrieve("late parcels", 8)
    assert retrieval.explain("searchShipments").matched["resource_match"] == ("parcel → shipment",)
    assert retrieval.ranking.reading.aliases == ("parcel → shipment",)
    assert retrieval.ranking.reading.unknown_words == ("late",)


def test_an_alias_leaves_other_queries_alone():
    assert explain("get order", "getOrder", '[resource_aliases]\nparcel = "shipment"') == explain(
        "get order", "getOrder"
    )


@pytest.mark.parametrize(
    "signal", ["seed", "action_match", "resource_match", "module_match", "shape_match", "contract_match"]
)
@pytest.mark.parametrize("factor", [0, 2])
def test_a_weight_scales_its_own_signal_and_no_other(signal, factor):
    query, weight = "show billing invoice 77", retriever_of(shop_spec()).engine.weights[signal]
    before = explain(query, "getInvoice").score_breakdown
    after = explain(query, "getInvoice", f"[weights]\n{signal} = {weight * factor}").score_breakdown
    assert before[signal] > 0
    assert after == pytest.approx(before | {signal: before[signal] * factor}, abs=1e-6)


def test_an_action_weight_of_zero_also_stops_holding_deletions_back():
    assert explain("make an order", "deleteOrder", "[weights]\naction_match = 0").score_breakdown["action_match"] == 0


def test_signals_that_are_switched_off_put_no_tool_on_topic():
    off = "[weights]\nseed = 0\nresource_match = 0\nmodule_match = 0\ncontract_match = 0"
    assert ranked(retriever_of(shop_spec(), off), "list orders") == []
