"""Tells the user which entries of a profile change nothing, and why."""

from collections.abc import Iterator, Sequence

from lab.catalog.entities import field_key
from lab.catalog.naming import ToolNames
from lab.catalog.verbs import VERB_ACTIONS
from lab.errors import describe
from lab.model.profile import Profile
from lab.model.signals import RESERVED_SIGNALS, SEMANTIC
from lab.model.tool import DescribedTool
from lab.retrieval.lexical.aliases import AliasTable, phrase_stems
from lab.retrieval.retriever import Retriever
from lab.text import some_of, terms


def profile_notices(retriever: Retriever, queries: Sequence[str] = ()) -> list[str]:
    """With a suite's `queries`, also the aliases that none of them uses."""
    profile, tools = retriever.profile, list(retriever.tools.values())
    notices = [*_unknown_tools(profile, tools), *_unscored(profile)]
    if retriever.engine.weights:
        if SEMANTIC.key in profile.weights and SEMANTIC.key not in retriever.engine.weights:
            notices.append(f"Only the hybrid engine scores {SEMANTIC.key!r}, so its weight changes nothing here.")
        idle = dict(_idle_aliases(profile, tools))
        notices += [f"The alias {phrase!r} changes nothing: {why}." for phrase, why in idle.items()]
        if unused := [repr(phrase) for phrase in _unused_aliases(profile, queries) if phrase not in idle]:
            notices.append(f"An alias changes nothing where no query of the suite uses it: {some_of(unused, 8)}.")
    elif profile.resource_aliases or profile.action_aliases or profile.module_aliases or profile.weights:
        notices.append("This engine matches plain words, so aliases and weights change nothing. Limits still apply.")
    return [describe(notice, where=f"profile {profile.name}") for notice in notices]


def _unknown_tools(profile: Profile, tools: Sequence[DescribedTool]) -> Iterator[str]:
    names = ToolNames(tool.tool for tool in tools)
    for written in profile.tools:
        if not names.find(written):
            yield f"The catalog has no tool {written!r}, so its overrides change nothing. {names.suggest(written)}"
    ends = dict.fromkeys(written for edge in profile.edges for written in (edge.producer, edge.consumer))
    if absent := [written for written in ends if not names.find(written)]:
        listed = some_of([repr(written) for written in absent])
        yield f"The catalog has no tool {listed}, so edges from or to it change nothing. {names.suggest(absent[0])}"
    inputs = {tool.name: tool.tool.consumes for tool in tools}
    for edge in profile.edges:
        consumer = names.find(edge.consumer)
        if consumer and edge.field and all(field_key(f.name) != field_key(edge.field) for f in inputs[consumer]):
            yield f"{consumer} has no input {edge.field!r}, so the edge from {edge.producer} fills nothing."


def _unscored(profile: Profile) -> Iterator[str]:
    for signal in RESERVED_SIGNALS:
        if signal in profile.weights:
            yield f"No engine scores {signal!r}, so its weight changes nothing."


def _idle_aliases(profile: Profile, tools: Sequence[DescribedTool]) -> Iterator[tuple[str, str]]:
    domains = {term for tool in tools for term in terms(" ".join(tool.domains))}
    words = domains | {term for tool in tools for term in _tool_terms(tool)} if profile.resource_aliases else domains
    for aliases, known, lack in (
        (profile.resource_aliases, words, "no tool uses the word"),
        (profile.module_aliases, domains, "no tool has the module, tag or source"),
    ):
        for phrase, meaning in aliases.items():
            if known.isdisjoint(terms(meaning)):
                yield phrase, f"{lack} {meaning!r}"
            elif set(terms(meaning)) <= set(terms(phrase)):
                yield phrase, f"it already matches {meaning!r}"
    for phrase, action in profile.action_aliases.items():
        if VERB_ACTIONS.get(phrase.casefold()) is action:
            yield phrase, f"the engine already reads it as {action.value!r}"


def _tool_terms(described: DescribedTool) -> list[str]:
    tool = described.tool
    inputs = (" ".join([field.name, field.description, *field.choices]) for field in tool.consumes)
    own = (tool.name, tool.text, tool.path or "", described.metadata.primary_resource, *described.aliases)
    return terms(" ".join([*own, *inputs, *(field.name for field in tool.produces)]))


def _unused_aliases(profile: Profile, queries: Sequence[str]) -> Iterator[str]:
    for aliases in (profile.resource_aliases, profile.action_aliases, profile.module_aliases):
        if aliases and queries:
            table = AliasTable[str](aliases)
            used = {match.phrase for query in queries for match in table.find(phrase_stems(query))}
            yield from (phrase for phrase in aliases if phrase not in used)
