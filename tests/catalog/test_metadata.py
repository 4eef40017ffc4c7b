from dataclasses import astuple

import pytest

from lab.catalog.metadata import describe_tools
from lab.catalog.reader import read_catalog
from tests.builders import catalog_of, mcp_tool, notes_server, openapi, operation, profile_of, shop_spec, source


def derived(content, profile=""):
    """Each tool's action, resource, module and shape."""
    described = describe_tools(catalog_of(content), profile_of(profile))
    return {tool.name: " ".join(astuple(tool.metadata)) for tool in described}


@pytest.mark.parametrize(
    ("name", "metadata"),
    [
        ("searchOrders", "search order sales list"),
        ("countOrders", "search order sales count"),
        ("getOrder", "read order sales single"),
        ("createOrder", "create order sales mutation"),
        ("updateOrder", "update order sales mutation"),
        ("deleteOrder", "delete order sales mutation"),
        ("cancelOrder", "action order sales mutation"),
        ("getInvoice", "read invoice billing single"),
    ],
)
def test_siblings_share_a_resource_and_differ_in_action_or_shape(name, metadata):
    assert derived(shop_spec())[name] == metadata


@pytest.mark.parametrize(
    ("route", "metadata"),
    [
        ("GET /api/v2/users", "search user users list"),
        ("GET /users/{id}", "read user users single"),
        ("GET /users/:id", "read user users single"),
        ("GET /users/me", "read user users single"),
        ("GET /users/count", "search user users count"),
        ("GET /users/{id}/addresses", "search address users list"),
        ("GET /gift-cards/{id}.json", "read gift_card gift_cards single"),
        ("POST /users", "create user users mutation"),
        ("POST /users/search", "search user users list"),
        ("POST /users/{id}:suspend", "action user users mutation"),
        ("PUT /users/{id}", "update user users mutation"),
        ("DELETE /users/{id}", "delete user users mutation"),
    ],
)
def test_a_route_alone_gives_the_metadata(route, metadata):
    assert derived(openapi({route: operation("op")})) == {"op": metadata}


@pytest.mark.parametrize(
    ("name", "description", "metadata"),
    [
        ("list_users", "", "search user unknown list"),
        ("getUsers", "", "search user unknown list"),
        ("get_user_by_email", "", "read user unknown single"),
        ("get_user_count", "", "search user unknown count"),
        ("user_get", "", "read user unknown single"),
        ("users.list", "", "search user users list"),
        ("crm__create_lead", "", "create lead crm mutation"),
        ("get_schedule", "Schedule for one day.", "read schedule unknown single"),
        ("post_delete", "", "delete post unknown mutation"),
        ("list_item_delete", "", "delete item unknown mutation"),
        ("price_list_update", "Updates a price list.", "update price unknown mutation"),
        ("get_or_create_user", "", "create user unknown mutation"),
        ("disk_find_and_delete_files", "Finds old files and deletes them.", "delete file unknown mutation"),
        ("rm", "Removes a file.", "delete unknown unknown mutation"),
        ("frobnicate", "", "unknown unknown unknown unknown"),
        ("___", "", "unknown unknown unknown unknown"),
    ],
)
def test_a_name_and_description_give_the_metadata_or_leave_it_unknown(name, description, metadata):
    assert derived([mcp_tool(name, description)]) == {name: metadata}


@pytest.mark.parametrize(
    ("route", "name", "summary", "action"),
    [
        ("POST /orders/{id}/return", "returnOrder", "Return an order", "action"),
        ("POST /lists", "list_create", "Create a list", "create"),
        ("POST /reports", "reports", "Returns the reports that match", "search"),
        ("GET /jobs/{id}", "deleteStatus", "", "read"),
        ("DELETE /jobs/{id}", "getRidOfJob", "", "delete"),
    ],
)
def test_reads_and_writes_are_not_confused_by_a_misleading_word(route, name, summary, action):
    assert derived(openapi({route: operation(name, summary)}))[name].split()[0] == action


def test_mcp_hints_decide_between_reading_and_writing():
    found = derived(
        [mcp_tool("run", annotations={"readOnlyHint": True}), mcp_tool("zap", annotations={"destructiveHint": True})]
    )
    assert (found["run"].split()[0], found["zap"].split()[0]) == ("read", "action")


def test_among_several_sources_the_source_is_a_domain_and_the_fallback_module():
    catalog = read_catalog([source(shop_spec(), "shop.json"), source(notes_server(), "office.json")])
    tools = {tool.name: tool for tool in describe_tools(catalog)}
    assert tools["get_note"].metadata.path_module == "office"
    assert tools["getOrder"].domains == ("sales", "shop")


@pytest.mark.parametrize("written", ["getOrder", '"GET /sales/orders/{id}"'])
def test_an_override_changes_only_what_it_names(written):
    overridden = derived(shop_spec(), f'[tools.{written}]\nprimary_resource = "purchase"\nresult_shape = "list"')
    assert overridden == derived(shop_spec()) | {"getOrder": "read purchase sales list"}
