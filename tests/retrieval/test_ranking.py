"""What a user may expect of the order, whatever the signals behind it."""

import pytest

from lab.catalog.reader import read_catalog
from lab.files.source import SourceFile
from lab.retrieval.engine import ENGINES
from lab.retrieval.retriever import Retriever
from tests.builders import COMMERCE, mcp_tools, notes_server, ranked, retriever_of, shop_spec, source

every_engine = pytest.mark.parametrize("engine", ENGINES)


@every_engine
@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_word_scores_in_a_tiny_catalog(engine, size):
    tools = dict([("forecast", "The weather"), ("mail", "Send mail"), ("clock", "The time")][:size])
    assert ranked(retriever_of(mcp_tools(**tools), engine=engine), "weather") == ["forecast"]


@every_engine
@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_word_that_every_tool_has_still_scores(engine, size):
    tools = dict.fromkeys("xyz"[:size], "weather")
    assert sorted(ranked(retriever_of(mcp_tools(**tools), engine=engine), "weather")) == list(tools)


@every_engine
@pytest.mark.parametrize(
    ("query", "wanted", "other"),
    [
        ("resume cafe", "Résumé du café", "Météo du jour"),
        ("météo", "Meteo du jour", "Resume du cafe"),
        ("покажи заказ", "Найти заказ клиента", "Прогноз погоды"),
        ("주문을 보여줘", "주문 목록 조회", "날씨 예보 조회"),
        ("请帮我查一下订单状态", "查询订单", "查询天气预报"),
        ("注文をキャンセルしたい", "注文のキャンセル", "天気予報の取得"),
    ],
)
def test_other_languages_match(engine, query, wanted, other):
    assert ranked(retriever_of(mcp_tools(t1=other, t2=wanted), engine=engine), query)[0] == "t2"


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("user profile", "getUserProfile"),
        ("audit logs", "read_audit_log"),
        ("pull requests", "merge-pull-request"),
        ("calendar events", "calendar.events.list"),
        ("http", "startHTTPServer"),
        ("s3", "listS3Buckets"),
        ("K8s", "scale_k8s"),
        ("export v2", "exportV2"),
        ("web hook", "ping_webhook"),
        ("userprofile", "getUserProfile"),
    ],
)
def test_the_words_inside_a_name_match(query, name):
    tools = dict.fromkeys([name, "exportV1", "listBuckets", "startServer"], "")
    assert ranked(retriever_of(mcp_tools(**tools)), query)[0] == name


@pytest.mark.parametrize(
    ("query", "leaders"),
    [
        ("search orders and count orders with `getShipment`", {"getShipment"}),
        ("call getInvoice, then searchShipments(), to cancel an order", {"getInvoice", "searchShipments"}),
        ("make an order after DELETEORDER.", {"deleteOrder"}),
        ("getInvoice로 search orders", {"getInvoice"}),
    ],
)
def test_tools_that_the_query_spells_out_lead(query, leaders):
    assert set(ranked(retriever_of(shop_spec()), query, len(leaders))) == leaders


def test_a_longer_name_does_not_spell_out_a_shorter_one():
    retriever = retriever_of(mcp_tools(getOrder="", getOrderItems=""))
    retrieval = retriever.retrieve("use getOrderItems", 8)
    assert retrieval.candidates[0].name == "getOrderItems"
    assert "getOrder" not in retrieval.explain("getOrder").matched["seed"]


def test_a_tool_called_by_a_common_word_leads_only_when_it_is_used_as_a_name():
    retriever = retriever_of(mcp_tools(search="Search the web", search_notes="Search my notes"))
    assert ranked(retriever, "search my notes")[0] == "search_notes"
    assert ranked(retriever, "use the `search` tool on my notes")[0] == "search"


def test_a_name_on_two_servers_leads_on_both_unless_the_query_qualifies_it():
    files = [source(mcp_tools(read_page="", **{f"{name}_notes": "old notes"}), f"{name}.json") for name in ("x", "z")]
    retriever = Retriever(read_catalog(files))
    assert ranked(retriever, "read_page on old notes", 2) == ["x.read_page", "z.read_page"]
    assert ranked(retriever, "z.read_page on old notes", 1) == ["z.read_page"]


@every_engine
@pytest.mark.parametrize("query", ["", "  ?! ", "a the for", "zebra xylophone"])
def test_stop_words_or_no_match_give_no_candidates(engine, query):
    assert ranked(retriever_of(notes_server(), engine=engine), query) == []


def test_an_action_and_a_shape_alone_make_no_candidate_and_the_unknown_word_is_told():
    retrieval = retriever_of(shop_spec()).retrieve("show all zebras", 8)
    assert retrieval.candidates == ()
    assert retrieval.ranking.reading.unknown_words == ("zebras",)


@pytest.mark.parametrize("opening", ["General helper. ", ""])
@pytest.mark.parametrize("filler", ["", " ".join(f"topic{n}" for n in range(40))], ids=["repeated", "varied"])
def test_a_description_of_thousands_of_words_does_not_win_by_length(opening, filler):
    manual = opening + f"weather forecast city today {filler} " * (100 if filler else 1000)
    retriever = retriever_of(mcp_tools(assistant=manual, get_weather="Get the weather forecast.", mail="Send mail."))
    assert ranked(retriever, "weather forecast for the city today") == ["get_weather", "assistant"]


@pytest.mark.parametrize("query", ["Make me a playlist", "I need a new playlist", "set up a playlist, don't delete it"])
@pytest.mark.parametrize(
    "creating",
    [{"create_playlist": "Create a playlist."}, {"add_collection": "Add a collection of songs, such as a playlist."}],
)
def test_a_request_to_make_something_does_not_put_a_deleting_tool_first(query, creating):
    tools = mcp_tools(delete_playlist="Delete a playlist. Make sure that the playlist is not new.", **creating)
    assert ranked(retriever_of(tools), query) == [*creating, "delete_playlist"]


def test_a_request_to_make_something_finds_nothing_rather_than_only_a_deleting_tool():
    assert ranked(retriever_of(mcp_tools(delete_playlist="Delete a playlist.")), "Make me a playlist") == []


@pytest.mark.parametrize("query", ["remove the order", "get rid of the order", "bin the order"])
def test_a_request_to_delete_puts_the_deleting_tool_first(query):
    assert ranked(retriever_of(shop_spec(), '[action_aliases]\nbin = "delete"'), query)[0] == "deleteOrder"


@pytest.mark.parametrize("second_step", ["erase it", "get rid of it", "bin it"])
def test_a_deletion_asked_for_as_a_second_step_costs_nothing(second_step):
    retriever = retriever_of(shop_spec(), '[action_aliases]\nbin = "delete"\nmint = "create"')
    explained = retriever.retrieve(f"mint an order, then {second_step}", 8).explain("deleteOrder")
    assert explained.score_breakdown["action_match"] == 0


@pytest.fixture(scope="module")
def commerce():
    return Retriever(read_catalog([SourceFile.open(COMMERCE)]))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("which orders are on hold", "searchOrders"),
        ("how many orders", "countOrders"),
        ("show order 10482", "getOrder"),
        ("show purchase order 7", "getPurchaseOrder"),
        ("cancel order 7", "cancelOrder"),
        ("make me a coupon", "createCoupon"),
    ],
)
def test_plain_requests_find_their_sibling_in_the_demo_catalog(commerce, query, name):
    assert ranked(commerce, query)[0] == name
