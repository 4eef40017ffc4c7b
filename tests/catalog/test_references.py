import json
import socket

import pytest

from lab.catalog.reader import read_catalog
from lab.files.source import SourceFile
from tests.builders import STRING, catalog_of, names, object_of, openapi, operation, ref, source

PET = object_of(species=STRING)


def spec_with(reference, **schemas):
    return openapi({"POST /pets": operation("addPet", body={"$ref": reference})}, **schemas)


def read_from_disk(folder, reference, files):
    for name, content in {"api/spec.json": spec_with(reference, Own=PET), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return read_catalog([SourceFile.open(folder / "api/spec.json")])


def assert_left_out(catalog, reason):
    assert names(catalog.tools[0].consumes) == ["body"]
    (warning,) = catalog.warnings
    assert reason in warning


@pytest.mark.parametrize(
    ("reference", "files"),
    [
        ("pet.json", {"api/pet.json": PET}),
        ("./my%20pets.yaml#/Pet", {"api/my pets.yaml": "Pet: {properties: {species: {}}}"}),
        ("parts/a.json#/A", {"api/parts/a.json": {"A": {"$ref": "#/B"}, "B": PET}}),
        ("parts/a.json", {"api/parts/a.json": {"$ref": "b.json"}, "api/parts/b.json": PET}),
        ("parts/a.json", {"api/parts/a.json": {"$ref": "../spec.json#/components/schemas/Own"}}),
    ],
)
def test_a_file_in_the_specs_folder_is_resolved(tmp_path, reference, files):
    catalog = read_from_disk(tmp_path, reference, files)
    assert (names(catalog.tools[0].consumes), catalog.warnings) == (["species"], ())


@pytest.mark.parametrize("reference", ["../pet.json", "%2E%2E/pet.json", "{folder}/pet.json", "link.json"])
def test_a_file_outside_the_specs_folder_is_not_read(tmp_path, reference):
    (tmp_path / "api").mkdir()
    (tmp_path / "api/link.json").symlink_to(tmp_path / "pet.json")
    catalog = read_from_disk(tmp_path, reference.format(folder=tmp_path), {"pet.json": PET})
    assert_left_out(catalog, "leaves the spec's folder")


def test_a_url_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        catalog = catalog_of(spec_with(f"http://127.0.0.1:{server.getsockname()[1]}/pet.json"))
        with pytest.raises(BlockingIOError):
            server.accept()
    assert_left_out(catalog, "is a URL, which is never fetched")


@pytest.mark.parametrize(
    ("reference", "files", "reason"),
    [
        ("#/components/schemas/Gone", {}, "points at nothing"),
        ("gone.json", {}, "names a file that is missing"),
        ("pet.json#/Gone", {"api/pet.json": PET}, "points at nothing"),
        ("pet.json", {"api/pet.json": "{"}, "names a file that cannot be read"),
    ],
)
def test_a_dangling_reference_keeps_the_tool_and_warns(tmp_path, reference, files, reason):
    assert_left_out(read_from_disk(tmp_path, reference, files), f"{reference!r} {reason}")


def test_a_parameter_that_only_refers_to_itself_warns():
    catalog = catalog_of(openapi({"GET /pets": operation("listPets", parameters=[ref("Loop")])}, Loop=ref("Loop")))
    assert "only leads back to itself" in catalog.warnings[0]


def test_a_pointer_may_hold_escapes_and_list_positions():
    catalog = catalog_of(spec_with("#/components/schemas/a~1b%20c/oneOf/1", **{"a/b c": {"oneOf": [STRING, PET]}}))
    assert names(catalog.tools[0].consumes) == ["species"]


@pytest.mark.parametrize("name", ["pet.json", "parts/pet.json"])
def test_an_uploaded_part_is_resolved_and_is_no_source(name):
    catalog = read_catalog([source(PET, name), source(spec_with("parts/pet.json"), "pets.json")])
    assert (catalog.name, names(catalog.tools[0].consumes)) == ("pets", ["species"])


def test_an_upload_cannot_refer_to_a_file_on_disk(tmp_path, monkeypatch):
    (tmp_path / "pet.json").write_text(json.dumps(PET))
    monkeypatch.chdir(tmp_path)
    assert_left_out(catalog_of(spec_with("pet.json")), "Upload it with the spec")
