import pytest

from lab.model.tool import Shape
from tests.builders import INTEGER, STRING, array_of, names, object_of, only_tool, openapi, operation, ref

PET = object_of(id=STRING, species=STRING)
PETS = array_of(PET)


def tool_with(schema, **schemas):
    return only_tool(openapi({"POST /things": operation("addThing", body=schema, returns=schema)}, **schemas))


def required_by_name(schema, **schemas):
    return {field.name: field.required for field in tool_with(schema, **schemas).consumes}


def test_a_schema_that_refers_to_itself_gives_each_field_once():
    tool = tool_with(ref("Node"), Node=object_of(id=STRING, parent=ref("Node"), children=array_of(ref("Node"))))
    assert sorted(names(tool.consumes)) == names(tool.produces) == ["children", "id", "parent"]


def test_schemas_that_include_each_other_are_merged():
    first, second = {"allOf": [ref("B"), object_of(a=STRING)]}, {"allOf": [ref("A"), object_of(b=STRING)]}
    assert required_by_name(ref("A"), A=first, B=second) == {"a": False, "b": False}


@pytest.mark.parametrize("keyword", ["allOf", "oneOf", "anyOf"])
def test_layers_that_each_combine_the_next_twice_are_merged(keyword):
    layers = {f"L{n}": {keyword: [ref(f"L{n + 1}"), ref(f"L{n + 1}")]} for n in range(1500)}
    assert names(tool_with(ref("L0"), **layers, L1500=PET).consumes) == ["id", "species"]


def test_layers_that_each_hold_the_next_twice_give_few_fields():
    layers = {f"L{n}": object_of(left=ref(f"L{n + 1}"), right=ref(f"L{n + 1}")) for n in range(80)}
    tool = tool_with(ref("L0"), **layers, L80=STRING)
    assert (len(tool.consumes), len(tool.produces)) == (2, 6)


def test_yaml_aliases_that_double_or_loop_give_a_finite_tool():
    layers = [f"l{n}: &l{n} {{properties: {{a: *l{n - 1}, b: *l{n - 1}}}}}" for n in range(1, 80)]
    text = "\n".join(["l0: &l0 {items: *l0}", *layers, "tools: [{name: deep, inputSchema: *l79}]"])
    tool = only_tool(text, "tools.yaml")
    assert names(tool.consumes) == ["a", "b"]
    assert 0 < tool.tokens < 2**31


def test_all_of_merges_fields_and_what_they_require():
    schema = {"allOf": [ref("Pet"), object_of(["age"], age=INTEGER), {"required": ["id"]}]}
    assert required_by_name(schema, Pet=PET) == {"id": True, "species": False, "age": True}


@pytest.mark.parametrize("keyword", ["oneOf", "anyOf"])
def test_alternatives_require_only_what_all_of_them_do(keyword):
    cat = {"allOf": [ref("Pet"), object_of(["lives"], lives=INTEGER)]}
    dog = {"allOf": [ref("Pet"), object_of(["breed"], breed=STRING)]}
    found = required_by_name({keyword: [ref("Cat"), dog]}, Cat=cat, Pet=object_of(["name"], name=STRING))
    assert found == {"name": True, "lives": False, "breed": False}


def test_a_field_described_in_several_parts_keeps_what_each_says():
    kinds = {"oneOf": [object_of(kind={"type": "string", "enum": [kind]}) for kind in ("cat", "dog")]}
    (field,) = tool_with({"allOf": [object_of(kind={"description": "Which pet"}), kinds]}).consumes
    assert (field.type, field.description, field.choices) == ("string", "Which pet", ("cat", "dog"))


def test_a_nullable_schema_is_read_as_its_other_type():
    schema = object_of(["a"], a={"type": ["null", "integer"]}, b={"anyOf": [{"type": "null"}, STRING]})
    fields = tool_with({"anyOf": [schema, {"type": "null"}]}).consumes
    assert [(field.name, field.type, field.required) for field in fields] == [
        ("a", "integer", True),
        ("b", "string", False),
    ]


def test_a_true_schema_allows_a_field_and_a_false_one_forbids_it():
    schema = {"allOf": [True, object_of(free=True, banned=False, tags=array_of(True))]}
    assert names(tool_with(schema).consumes) == ["free", "tags"]


def test_fields_named_like_keywords_are_fields():
    keywords = ["$ref", "allOf", "description", "enum", "items", "properties", "required", "title", "type"]
    tool = tool_with(object_of(["type"], **dict.fromkeys(keywords, STRING)))
    assert names(tool.consumes) == names(tool.produces) == keywords
    assert [field.name for field in tool.consumes if field.required] == ["type"]


def test_read_only_fields_are_not_consumed_and_write_only_ones_not_produced():
    tool = tool_with(object_of(id={"readOnly": True}, password={"writeOnly": True}))
    assert (names(tool.consumes), names(tool.produces)) == (["password"], ["id"])


@pytest.mark.parametrize(
    ("schema", "parent"),
    [
        (PETS, ""),
        (object_of(data=PETS), "data"),
        (object_of(items=PETS, total=INTEGER, nextCursor=STRING), "items"),
        (object_of(items=PETS, requestId=STRING), "items"),
        (object_of(items=PETS, ownerId=STRING, page=INTEGER), "items"),
        (object_of(results=PETS, id=STRING, page=INTEGER), "results"),
        (object_of(pets=PETS, has_more={"type": "boolean"}), "pets"),
        (object_of(data=object_of(items=PETS)), "data.items"),
        (object_of(data=object_of(items=PETS, total=INTEGER), request_id=STRING), "data.items"),
        ({"allOf": [object_of(page=INTEGER), object_of(data=PETS)]}, "data"),
        ({"allOf": [object_of(data=array_of({})), object_of(data=PETS)]}, "data"),
    ],
)
def test_wrapped_results_are_a_list_that_produces_the_items_fields(schema, parent):
    tool = tool_with(schema)
    assert tool.response_shape is Shape.LIST
    assert [(field.parent, field.name) for field in tool.produces] == [(parent, "id"), (parent, "species")]


def test_one_wrapped_record_is_single():
    tool = tool_with(object_of(data=PET, meta=object_of(took=INTEGER)))
    assert (tool.response_shape, names(tool.produces)) == (Shape.SINGLE, ["id", "species"])


@pytest.mark.parametrize("key", ["id", "orderId", "order_id"])
def test_a_record_with_items_of_its_own_is_single(key):
    tool = tool_with(object_of(**{key: STRING}, status=STRING, items=array_of(object_of(sku=STRING))))
    assert tool.response_shape is Shape.SINGLE
    assert {("", key), ("items", "sku")} <= {(field.parent, field.name) for field in tool.produces}


@pytest.mark.parametrize("schema", [INTEGER, object_of(count=INTEGER), object_of(data=object_of(total=INTEGER))])
def test_a_lone_number_of_things_is_a_count(schema):
    assert tool_with(schema).response_shape is Shape.COUNT


def test_a_sum_of_money_is_no_count():
    assert tool_with(object_of(total={"type": "number"})).response_shape is Shape.SINGLE
