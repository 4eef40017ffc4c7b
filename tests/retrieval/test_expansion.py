import pytest

from tests.builders import mcp_tools, ranked, retriever_of, shop_spec

TOOLS = mcp_tools(bake="Bake bread.", knead="Work dough.", mill="Grind grain.", serve="Lay a table.", nap="Rest.")
PAIRS = [("knead", "bake"), ("mill", "knead"), ("bake", "mill"), ("bake", "serve")]
EDGES = "".join(f'[[edges]]\nproducer = "{producer}"\nconsumer = "{consumer}"\n' for producer, consumer in PAIRS)


def test_producers_come_over_several_hops_and_a_cycle_and_then_next_steps():
    assert ranked(retriever_of(TOOLS, EDGES), "bake bread") == ["bake", "knead", "mill", "serve"]


def test_it_says_which_candidate_and_field_brought_a_tool():
    found = retriever_of(shop_spec()).retrieve("cancel it", 8).explain("searchOrders")
    assert found.matched["graph_expansion"] == ("produces orderId for cancelOrder",)
    assert found.score == sum(found.score_breakdown.values())


def test_an_id_in_the_query_needs_no_producer():
    found = retriever_of(shop_spec()).retrieve("cancel order 7", 8).explain("searchOrders")
    assert found.score_breakdown["graph_expansion"] == 0


@pytest.mark.parametrize(("weight", "count"), [(0, 1), (1000, 3)])
def test_no_weight_changes_rank_one(weight, count):
    found = ranked(retriever_of(TOOLS, f"{EDGES}[weights]\ngraph_expansion = {weight}"), "grind grain")
    assert (found[0], len(found)) == ("mill", count)


def test_the_order_of_the_catalog_does_not_matter():
    backwards = {"tools": TOOLS["tools"][::-1]}
    first, second = (retriever_of(tools, EDGES).retrieve("bread dough", 8).candidates for tools in (TOOLS, backwards))
    assert first == second


@pytest.mark.parametrize("engine", ["lexical", "bm25", "overlap"])
def test_every_engine_has_the_graph(engine):
    retriever = retriever_of(TOOLS, EDGES, engine)
    assert [flow.producer for flow in retriever.graph.producers_of("bake")] == ["knead"]


def edges(*pairs):
    return "".join(f'[[edges]]\nproducer = "{producer}"\nconsumer = "{consumer}"\n' for producer, consumer in pairs)


def test_a_profiles_edges_come_before_a_close_rival_chain_by_chain_as_listed():
    tools = mcp_tools(bake="Bake bread.", bake_rolls="Bake bread rolls.", knead="", mill="", heat="")
    profile = edges(("knead", "bake"), ("heat", "bake"), ("mill", "knead"))
    assert ranked(retriever_of(tools, profile), "some bread") == ["bake", "knead", "mill", "heat", "bake_rolls"]


def test_a_long_chain_comes_whole_and_in_order():
    steps = [f"step_{letter}" for letter in "zyxwvutsrqponm"]
    profile = edges(*zip(steps, ["bake", *steps], strict=False))
    retriever = retriever_of(mcp_tools(bake="Bake bread.", **dict.fromkeys(steps, "")), profile)
    assert ranked(retriever, "bread", 20) == ["bake", *steps]
