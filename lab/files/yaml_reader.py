"""YAML as its author meant it: dates, `on`, `no`, `007` and all keys stay strings."""

import re
from typing import Any, ClassVar

import yaml
from yaml.constructor import ConstructorError
from yaml.reader import ReaderError

from lab.errors import LabError
from lab.files.source import SourceFile

MAX_DEPTH = 200
_MERGE = "tag:yaml.org,2002:merge"
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar[dict[str, Any]] = {}

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError):
            raise ConstructorError(problem="a value does not fit its tag", problem_mark=node.start_mark) from None

    def construct_mapping(self, node: yaml.Node, deep: bool = False) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise ConstructorError(problem="a mapping is needed here", problem_mark=node.start_mark)
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            if key.tag == _MERGE:
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._merged_mapping(parent) | merged
            elif not isinstance(key, yaml.ScalarNode):
                raise ConstructorError(problem="a key is not plain text", problem_mark=key.start_mark)
            elif key.value in own:
                raise ConstructorError(problem=f"the key {key.value!r} is repeated", problem_mark=key.start_mark)
            else:
                own[key.value] = self.construct_object(value, deep)
        return merged | own

    def _merged_mapping(self, node: yaml.Node) -> dict[str, Any]:
        # Kept on the node, so that layers which each merge the next twice are built once.
        if "merged" not in vars(node):
            vars(node)["merged"] = self.construct_mapping(node)
        return dict(vars(node)["merged"])


for _tag, _pattern, _first in (
    ("null", r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"-?(?:0|[1-9][0-9]{0,17})", "-0123456789"),
    ("float", r"-?(?:0|[1-9][0-9]*)\.(?:0|[0-9]*[1-9])", "-0123456789"),  # not 1.10, which would lose its zero
    ("merge", r"<<", "<"),
):
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), list(_first))
for _tag in ("timestamp", "binary", "merge"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_scalar)


def parse_yaml(file: SourceFile, text: str) -> list[tuple[Any, int]]:
    """Each document that is not empty, with the line on which it starts."""
    try:
        _check_depth(file, text)
        loader = _Loader(text)
        documents = []
        while loader.check_node():
            node = loader.get_node()
            documents.append((loader.construct_document(node), node.start_mark.line + 1))
    except yaml.MarkedYAMLError as error:
        where = file.at_line(error.problem_mark.line + 1) if error.problem_mark else file.name
        remedy = "Check the indentation, quotes and keys there."
        raise LabError(f"This is not valid YAML ({error.problem}).", remedy, where=where) from None
    except ReaderError as error:
        where = file.at_line(text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1)
        problem = f"This is not valid YAML (it holds the control character U+{error.character:04X})."
        raise LabError(problem, "Remove it.", where=where) from None
    except RecursionError:
        raise LabError("A YAML mapping is merged into itself.", "Remove that '<<' key.", where=file.name) from None
    return [(value, line) for value, line in documents if value is not None]


def _check_depth(file: SourceFile, text: str) -> None:
    # libyaml builds nodes by recursion in C, where an overflow ends the process.
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            where = file.at_line(event.start_mark.line + 1) if event.start_mark else file.name
            raise LabError(f"The YAML is nested over {MAX_DEPTH} levels deep.", "Flatten it.", where=where)
