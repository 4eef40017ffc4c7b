"""How the lexical engine reads everyday wording. In each catalog the rival would win a tie, by its name."""

import pytest

from tests.builders import mcp_tool, mcp_tools, notes_server, ranked, retriever_of


def best(query, profile="", **tools):
    retrieval = retriever_of(mcp_tools(**tools), profile).retrieve(query, 8)
    return retrieval.explain(retrieval.candidates[0].name)


@pytest.mark.parametrize(
    ("query", "name", "description", "shown"),
    [
        ("purchase a ticket", "ticket_buy", "", "purchase ≈ buy"),
        ("the ticket director", "ticket_who", "Who directs it", "director ≈ directs"),
        ("ticket webhooks", "ticket_list_hooks", "", "webhooks ≈ hooks"),
        ("ticket orgs", "ticket_owner_org", "Its organization", "orgs"),
        ("sign me into my ticket", "ticket_login", "", "sign into"),
    ],
)
def test_a_relative_of_a_word_matches_and_is_shown(query, name, description, shown):
    found = best(query, ticket="", **{name: description})
    assert found.name == name
    assert shown in found.matched["seed"]


def test_the_word_itself_beats_its_relative_and_both_together_count_once():
    tools = mcp_tools(a="buy", b="purchase", c="buy purchase", d="sell")
    scores = {c.name: c.score_breakdown["seed"] for c in retriever_of(tools).retrieve("purchase", 8).candidates}
    assert scores["b"] >= scores["c"] > scores["a"] > 0


def test_words_that_only_begin_alike_are_no_relatives():
    assert ranked(retriever_of(mcp_tools(confirm="")), "config") == []


@pytest.mark.parametrize(
    ("query", "wanted", "rival"),
    [
        ("pull up the invoice", "show_invoice", "pull_invoice"),
        ("switch the lamp on", "lamp_on", "lamp_off"),
        ('a note titled "weather report"', "write_note", "weather_report"),
        ("the note in docs/weather", "write_note", "show_weather"),
        ("can you help with my taxes", "taxes", "help"),
        ("remove old/draft.txt", "delete_file", "delete_draft_order"),
        ("the order status", "z_order_status", "a_status_order"),
    ],
)
def test_the_request_outweighs_its_wrapping(query, wanted, rival):
    assert best(query, **{wanted: "", rival: ""}).name == wanted


def test_a_small_word_alone_matches_nothing():
    assert ranked(retriever_of(mcp_tools(lamp_on="", lamp_off="")), "zebra on ice") == []


def test_a_query_that_is_all_in_quotes_is_a_request():
    assert ranked(retriever_of(notes_server()), '"delete the note"')[0] == "delete_note"


@pytest.mark.parametrize(
    ("query", "action"),
    [
        ("open a note", "create"),
        ("I want to tidy and delete later. Can you list my notes?", "search"),
        ("start a new note", "create"),
        ("make the note private", "update"),
        ("give Ann a note", "create"),
        ("give me a note", "read"),
        ("take that note down", "delete"),
        ("tidy by removing old notes", "delete"),
        ("which notes are set up", "read"),
        ('a note called "delete me"', "unknown"),
    ],
)
def test_what_follows_a_verb_decides_its_action(query, action):
    assert retriever_of(notes_server()).retrieve(query, 8).ranking.reading.action == action


def test_a_write_loses_points_for_a_question_and_says_why():
    found = retriever_of(notes_server()).retrieve("who created the note", 8).explain("create_note")
    assert found.score_breakdown["action_match"] < 0
    assert found.matched["action_match"] == ("who, but the tool writes",)


SALES = dict.fromkeys(["get_sales_quote", "list_sales_quotes", "send_sales_quote", "list_accounts"], "")


def test_initials_stand_for_a_phrase_that_many_names_share():
    found = best("list the SQs", **SALES)
    assert (found.name, found.matched["resource_match"]) == ("list_sales_quotes", ("SQs → sales quotes",))


def test_an_alias_overrules_the_initials():
    assert best("list the SQs", '[resource_aliases]\nSQ = "account"', **SALES).name == "list_accounts"


@pytest.mark.parametrize(("place", "field"), [("New Zealand", "country"), ("Lisbon", "city"), ("turkey", "area")])
def test_a_place_favours_the_tool_that_takes_its_kind(place, field):
    tools = [mcp_tool(f"rainfall_{n}", "", kind) for n, kind in enumerate(["area", "city", "country"])]
    retriever = retriever_of(tools)
    assert retriever.tools[ranked(retriever, f"rainfall in {place}")[0]].tool.consumes[0].name == field


def test_small_talk_and_values_are_not_reported_as_unknown():
    reading = retriever_of(notes_server()).retrieve('kindly help me find my memo "xyzzy"', 8).ranking.reading
    assert reading.unknown_words == ("memo",)
