import json

import pytest
import yaml

from lab.errors import LabError
from lab.model.tool import Field, Shape
from tests.builders import (
    INTEGER,
    STRING,
    array_of,
    catalog_of,
    json_content,
    names,
    object_of,
    only_tool,
    openapi,
    operation,
    ref,
)

PET = object_of(["name"], name=STRING)


def inputs(spec):
    return [(field.name, field.location, field.required) for field in only_tool(spec).consumes]


def swagger(*parameters):
    responses = {"200": {"schema": {"$ref": "#/definitions/Pet"}}}
    put = operation("updatePet", "Update a pet", parameters=parameters, responses=responses, tags=["pets"])
    return {"swagger": "2.0", "paths": {"/pets/{id}": {"put": put}}, "definitions": {"Pet": PET}}


def pet_spec(version):
    if version == "2.0":
        body = {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
        return swagger({"name": "id", "in": "path", "type": "integer"}, body)
    parameters = [{"name": "id", "in": "path", "schema": INTEGER}]
    put = operation("updatePet", "Update a pet", body=ref("Pet"), returns=ref("Pet"), parameters=parameters)
    return openapi({"PUT /pets/{id}": put | {"tags": ["pets"]}}, version, Pet=PET)


@pytest.mark.parametrize("version", ["2.0", "3.0.3", "3.1.0"])
@pytest.mark.parametrize(("name", "dump"), [("pets.json", json.dumps), ("pets.yaml", yaml.safe_dump)])
def test_every_version_and_syntax_gives_the_same_tool(version, name, dump):
    tool = only_tool(dump(pet_spec(version)), name)
    assert (tool.name, tool.route, tool.text, tool.tags) == ("updatePet", "PUT /pets/{id}", "Update a pet", ("pets",))
    assert tool.consumes == (Field("id", "path", True, "integer"), Field("name", "body", True, "string"))
    assert tool.produces == (Field("name", "response", True, "string", schema_name="Pet"),)


def test_parameters_are_inherited_and_the_operations_own_win_by_name_and_location():
    spec = openapi({"GET /pets": operation("listPets", parameters=[{"$ref": "#/components/parameters/Limit"}])})
    spec["components"]["parameters"] = {
        "Limit": {"name": "limit", "in": "query", "required": True},
        "Tenant": {"name": "tenant", "in": "header", "required": True},
    }
    spec["paths"]["/pets"]["parameters"] = [
        {"name": "limit", "in": "query"},
        {"name": "limit", "in": "header"},
        {"$ref": "#/components/parameters/Tenant"},
    ]
    assert inputs(spec) == [("limit", "query", True), ("limit", "header", False), ("tenant", "header", True)]


def test_a_path_parameter_and_a_body_field_with_one_name_are_both_kept():
    spec = openapi({"PUT /pets/{id}": operation("updatePet", body=object_of(id=STRING))})
    assert inputs(spec) == [("id", "path", True), ("id", "body", False)]


@pytest.mark.parametrize(("written", "required"), [("false", False), ("False", False), (None, False), ("true", True)])
def test_required_written_as_a_string_means_what_it_says(written, required):
    parameters = [{"name": "q", "in": "query", "required": written}]
    body = object_of(note={"type": "string", "required": written})
    spec = openapi({"POST /pets": operation("addPet", parameters=parameters, body=body)})
    assert inputs(spec) == [("q", "query", required), ("note", "body", required)]


@pytest.mark.parametrize("body", [array_of(STRING), array_of(PET), STRING, {"type": "object"}, True])
def test_a_body_without_fields_is_kept_as_one_input(body):
    assert inputs(openapi({"POST /pets": operation("addPets", body=body)})) == [("body", "body", True)]


@pytest.mark.parametrize("media_type", ["application/x-www-form-urlencoded", "multipart/form-data"])
def test_form_and_multipart_fields_are_kept(media_type):
    body = {"content": {media_type: {"schema": PET}}}
    assert inputs(openapi({"POST /pets": operation("addPet", requestBody=body)})) == [("name", "form", True)]


def test_a_body_with_no_schema_is_kept():
    body = {"required": True, "content": {"application/octet-stream": {}}}
    assert inputs(openapi({"POST /photos": operation("upload", requestBody=body)})) == [("body", "body", True)]


def test_swagger_form_fields_and_array_bodies_are_kept():
    assert ("photo", "form", False) in inputs(swagger({"name": "photo", "in": "formData", "type": "file"}))
    assert ("pets", "body", False) in inputs(swagger({"name": "pets", "in": "body", "schema": array_of(PET)}))


def test_yaml_dates_status_codes_and_switch_words_stay_strings():
    spec = """
openapi: 3.0.0
info: {version: 2024-01-31}
paths:
  /lights:
    get:
      operationId: listLights
      parameters:
        - {name: on, in: query, schema: {enum: [yes, no, 2024-01-31]}}
      responses:
        200:
          content:
            application/json:
              schema: {properties: {no: {type: string}, 404: {type: string}}, required: [no, 404]}
"""
    tool = only_tool(spec, "lights.yaml")
    assert [(field.name, field.choices) for field in tool.consumes] == [("on", ("2024-01-31", "no", "yes"))]
    assert [(field.name, field.required) for field in tool.produces] == [("404", True), ("no", True)]


def test_an_error_response_is_not_what_a_tool_produces():
    responses = {"204": {}, "404": json_content(PET), "default": json_content(PET)}
    tool = only_tool(openapi({"DELETE /pets/{id}": operation("deletePet", responses=responses)}))
    assert (tool.produces, tool.response_shape) == ((), Shape.UNKNOWN)


def test_extensions_and_empty_paths_are_no_operations():
    spec = {"openapi": "3.0.0", "paths": {"x-note": "hi", "/a": None, "/b": {"x-get": {}, "get": operation("b")}}}
    assert names(catalog_of(spec).tools) == ["b"]


def test_a_key_pasted_into_a_description_is_masked():
    tool = only_tool(openapi({"GET /pets": operation("listPets", description="Try sk-" + "a1" * 15)}))
    assert tool.description == "Try [masked]"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"swagger": "1.2", "paths": {}}, "api.json: Version 1.2 is not supported"),
        ({"openapi": "3.0.0"}, "api.json: The spec has no 'paths'"),
        ({"openapi": "3.0.0", "paths": {}}, "api.json: It holds no tools"),
        ({"openapi": "3.0.0", "paths": {"/a": []}}, "api.json, /a: A path must hold an object"),
        ({"openapi": "3.0.0", "paths": {"/a": {"get": "x"}}}, "api.json, GET /a: An operation must be an object"),
        ('{"openapi": "3.0.0",\n"paths": {,}}', "api.json, line 2, column 11: This is not valid JSON"),
    ],
)
def test_a_malformed_spec_is_reported_with_its_place(spec, message):
    with pytest.raises(LabError, match=message):
        catalog_of(spec, "api.json")
