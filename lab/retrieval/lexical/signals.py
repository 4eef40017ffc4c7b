"""The signals. Each is a pure function of the index and the query, before its weight."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from lab.model.signals import ACTION_MATCH, CONTRACT_MATCH, MODULE_MATCH, RESOURCE_MATCH, SEED, SHAPE_MATCH
from lab.model.tool import Action, Shape
from lab.retrieval.lexical.index import Index
from lab.retrieval.lexical.postings import Postings, Scores
from lab.retrieval.lexical.query import Query
from lab.text import terms

_NAME_COVERAGE = 0.2
_NAMED_BONUS = 3.0  # more than all signals together can give at their default weights
_PLAIN_VERBS = frozenset(terms("list get show find search fetch retrieve read view"))
_VERB_DISCOUNT = 0.85
_BEHIND = 0.9
_NEAR_ACTIONS = {
    frozenset({Action.SEARCH, Action.READ}): 0.9,
    frozenset({Action.CREATE, Action.UPDATE}): 0.4,
    frozenset({Action.CREATE, Action.ACTION}): 0.5,
    frozenset({Action.UPDATE, Action.ACTION}): 0.5,
    frozenset({Action.DELETE, Action.ACTION}): 0.3,
}


def seed(index: Index, query: Query) -> Scores:
    """BM25F over one more than the query's best, plus the share of the name covered, plus a lead for named tools."""
    # "List" and "get" begin the names of many tools, and the action and shape signals already count them.
    verbs = _PLAIN_VERBS.intersection(query.terms, terms(query.action.words))
    text, name = (p.total(query.terms) - _VERB_DISCOUNT * p.total(verbs) for p in (index.text, index.names))
    scores: Scores = text / (1 + text.max()) + _NAME_COVERAGE * name
    scores[query.named_tools] += _NAMED_BONUS
    return scores


def resource_match(index: Index, query: Query) -> Scores:
    """The share of the resource's words that the query has, squared so that half a compound counts for little."""
    return index.resources.total(query.terms) ** 2


def module_match(index: Index, query: Query) -> Scores:
    """The rarity of the module, tag and source words that the query has. A module alias counts in full."""
    aliased = (term for term, words in query.domain_terms.items() if query.terms.get(term) != words)
    scores: Scores = np.clip(index.domains.total(query.terms), np.sign(index.domains.total(aliased)), 1)
    return scores


def contract_match(index: Index, query: Query) -> Scores:
    """The rarity of the fields that the query names or has a value for, saturating at 1."""
    matched = index.contracts.total(query.entities)
    scores: Scores = matched / (1 + matched)
    return scores


def action_match(index: Index, query: Query) -> Scores:
    """1 for the action asked for, less for a near one, and -1 for a deletion that nobody asked for."""
    scores: Scores = _action_fit(query.action.wanted, query.may_delete)[index.actions]
    return scores


def deleting_lead(index: Index, query: Query, totals: Scores) -> Scores:
    """What deleting tools lose on top of that, so that none comes first when the query asks to create something.

    No fixed penalty can promise it: a deleting tool may be the only one with the query's noun in its name.
    """
    lead = np.zeros(len(totals))
    if query.action.wanted is Action.CREATE and not query.may_delete:
        deletes = index.actions == list(Action).index(Action.DELETE)
        deletes[query.named_tools] = False
        allowed = _BEHIND * totals[~deletes].max(initial=0)
        if (best := totals[deletes].max(initial=0)) > allowed:
            lead[deletes] = totals[deletes] * (1 - allowed / best)
    return lead


def shape_match(index: Index, query: Query) -> Scores:
    """1 for the result shape asked for."""
    fit = [float(shape is query.shape.wanted is not Shape.UNKNOWN) for shape in Shape]
    scores: Scores = np.array(fit)[index.shapes]
    return scores


@cache
def _action_fit(wanted: Action, may_delete: bool) -> Scores:
    fit = {action: _NEAR_ACTIONS.get(frozenset({wanted, action}), float(action is wanted)) for action in Action}
    fit[Action.UNKNOWN] = 0.0
    if not may_delete and wanted is not Action.ACTION:  # to cancel or revoke is often a DELETE
        fit[Action.DELETE] = -1.0
    return np.array(list(fit.values()))


def _shared(postings: Postings, found: Mapping[str, str], position: int) -> list[str]:
    return [words for term, words in found.items() if term in postings.rows[position]]


def _seed_words(index: Index, query: Query, position: int) -> list[str]:
    named = [index.tools[position].name] if position in query.named_tools else []
    return named + _shared(index.text, query.terms, position)


def _action_words(index: Index, query: Query, position: int) -> list[str]:
    return ["no word for deleting" if action_match(index, query)[position] < 0 else query.action.words]


@dataclass(frozen=True, slots=True)
class Scorer:
    score: Callable[[Index, Query], Scores]
    words: Callable[[Index, Query, int], list[str]]
    # How far the signal shows that a tool is on topic. Half a catalog reads and a third of it lists, so action and
    # shape show nothing, and count only as far as the others do.
    topic_share: float = 1.0


SCORERS = {
    SEED.key: Scorer(seed, _seed_words),
    ACTION_MATCH.key: Scorer(action_match, _action_words, topic_share=0),
    RESOURCE_MATCH.key: Scorer(resource_match, lambda index, query, at: _shared(index.resources, query.terms, at)),
    MODULE_MATCH.key: Scorer(module_match, lambda index, query, at: _shared(index.domains, query.domain_terms, at)),
    SHAPE_MATCH.key: Scorer(shape_match, lambda _index, query, _at: [query.shape.words], topic_share=0),
    CONTRACT_MATCH.key: Scorer(
        contract_match, lambda index, query, at: _shared(index.contracts, query.entities, at), topic_share=0.25
    ),
}
