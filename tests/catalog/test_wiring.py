"""What plans and calls need from a spec."""

import pytest

from lab.model.tool import AuthKind, Link, Scheme
from tests.builders import INTEGER, STRING, array_of, names, object_of, only_tool, openapi, operation, ref


def tool_with(top=None, **extra):
    return only_tool(openapi({"GET /a": operation("a", **extra)}) | (top or {}))


def parameter(name, location="query", **extra):
    return {"name": name, "in": location, **extra}


def test_only_scalar_defaults_are_kept_and_credentials_are_masked():
    defaults = {"page": 0, "tags": ["a"], "api_key": "hush"}
    tool = tool_with(parameters=[parameter(name, schema={"default": value}) for name, value in defaults.items()])
    assert [field.default for field in tool.consumes] == [0, None, "[masked]"]


def test_an_output_knows_the_schema_that_holds_it():
    routes = {"GET /a": operation("a", returns=object_of(data=array_of(ref("Order"))))}
    tool = only_tool(openapi(routes, Order=object_of(by={"allOf": [ref("User")]}), User=object_of(id=INTEGER)))
    assert [(field.name, field.schema_name) for field in tool.produces] == [("by", "Order"), ("id", "User")]


def test_links():
    links = {
        "one": {"operationId": "b", "parameters": {"path.id": "$response.body#/data/0/id", "x": "$request.path.x"}},
        "two": {"operationRef": "#/paths/~1c~1%7Bid%7D/get", "parameters": {"id": "$response.body#/id"}},
    }
    tool = tool_with(responses={"200": {"links": links}})
    assert tool.links == (Link("b", "id", "data.id"), Link("GET /c/{id}", "id", "id"))


@pytest.mark.parametrize(
    ("url", "path"), [("https://{host}/{v}/", "/v3"), ("//h.example/a", "/a"), ("/a", "/a"), ("https://h.example", "")]
)
def test_only_a_servers_path_is_kept(url, path):
    assert tool_with({"servers": [{"url": url, "variables": {"v": {"default": "v3"}}}]}).base_path == path


def test_swagger_forms_and_collections():
    parameters = [
        parameter("csv", **array_of(STRING)),
        parameter("multi", collectionFormat="multi", **array_of(STRING)),
        parameter("upload", "formData", type="file"),
    ]
    paths = {"/a": {"post": operation("a", parameters=parameters)}}
    tool = only_tool({"swagger": "2.0", "host": "h.example", "basePath": "/v1", "paths": paths})
    assert (tool.base_path, tool.body_media_type) == ("/v1", "multipart/form-data")
    assert [(field.explode, field.is_file) for field in tool.consumes] == [(False, False), (True, False), (None, True)]


def test_a_parameter_that_carries_a_credential_is_no_input():
    schemes = {"components": {"securitySchemes": {"k": {"type": "apiKey", "in": "query", "name": "key"}}}}
    parameters = [parameter("key", required=True), parameter("Accept", "header"), parameter("q")]
    for top in (schemes, schemes | {"security": [{"k": []}]}):
        tool = tool_with(top, parameters=parameters)
        assert (names(tool.consumes), tool.security) == (["q"], ((Scheme("k", AuthKind.API_KEY, "query", "key"),),))
    assert tool_with(schemes | {"security": [{"k": []}]}, security=[]).security == ()


def test_the_fingerprint_covers_how_a_call_is_made():
    variants = [{}, {"explode": False}, {"style": "pipeDelimited"}, {"schema": {"default": 0}}]
    tools = [tool_with(parameters=[parameter("q", **variant)]) for variant in variants]
    tools += [tool_with(), tool_with(security=[{"k": []}]), tool_with(servers=[{"url": "/v2"}])]
    assert len({tool.fingerprint() for tool in tools}) == len(tools)
