"""The baselines and the lexical engine's text scorer, each against its definition."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rank_bm25 import BM25Okapi

from lab.retrieval.lexical.postings import K1, LONGEST_AVERAGE, B, Postings, Tabulator, add_up
from tests.builders import mcp_tool, notes_server, retriever_of, seeded


def scores(engine, query, catalog=None, profile=""):
    retrieval = retriever_of(catalog or notes_server(), profile, engine).retrieve(query, 100)
    return {candidate.name: candidate.score for candidate in retrieval.candidates}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Weather FORECAST", {"get_weather": 2}),
        ("weather weather weather", {"get_weather": 1}),
        ("to an email", {"send_email": 1}),
        ("forecasts", {}),
        ("subject", {}),
        ("get the city", {"get_weather": 3, "get_note": 1}),
        ("try send_email", {"send_email": 2 + 3}),
    ],
    ids=["any case", "once each", "three letters", "no stems", "no parameters", "every word", "named"],
)
def test_overlap_counts_shared_words_and_adds_three_for_a_name(query, expected):
    assert scores("overlap", query) == expected


@pytest.mark.parametrize("query", ["weather in the city", "send email email", "create keyword forecast zebra"])
def test_bm25_gives_the_scores_of_rank_bm25(query):
    documents = {
        "search_notes": "search notes search notes by keyword keyword",
        "get_note": "get note get one note note id",
        "create_note": "create note create a note title",
        "delete_note": "delete note delete a note note id",
        "send_email": "send email send an email to a recipient email subject",
        "get_weather": "get weather get the weather forecast for a city city",
    }
    reference = BM25Okapi([text.split() for text in documents.values()]).get_scores(query.split())
    assert scores("bm25", query) == pytest.approx({n: s for n, s in zip(documents, reference, strict=True) if s})


@pytest.mark.parametrize("engine", ["bm25", "overlap"])
def test_a_baseline_ignores_aliases_and_weights(engine):
    profile = '[resource_aliases]\nmemo = "note"\n[weights]\nseed = 5.0'
    assert scores(engine, "delete memo", profile=profile) == scores(engine, "delete memo") != {}


@pytest.mark.parametrize("engine", ["bm25", "overlap", "lexical"])
def test_a_catalog_without_a_single_word_matches_nothing(engine):
    assert scores(engine, "weather", [mcp_tool("???")]) == {}


def plain_bm25f(documents, weights, query, document):
    """The formula, one term and one field at a time. A document is a list of fields."""
    score = 0
    for term in query:
        holders = sum(any(term in field for field in other) for other in documents)
        frequency = 0
        for position, field in enumerate(document):
            if term in field:
                lengths = [len(other[position]) for other in documents if other[position]]
                relative_length = len(field) / min(sum(lengths) / len(lengths), LONGEST_AVERAGE)
                frequency += weights[position] * (1 + math.log(field.count(term))) / (1 - B + B * relative_length)
        idf = math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
        score += idf * frequency * (K1 + 1) / (frequency + K1)
    return score


FIELDS = st.builds(list.__mul__, st.lists(st.sampled_from("abcdef"), max_size=6), st.sampled_from([1, 1, 60]))


def fast_scores(fields, query):
    tabulator = Tabulator(len(fields[0][1]))
    postings = Postings(tabulator, [(0, tabulator.bm25f(fields))])
    columns = [column for term in query if (column := postings.column(term))]
    return add_up(columns, [1] * len(columns), tabulator.size).tolist()


@seeded
@given(st.lists(st.tuples(FIELDS, FIELDS), min_size=1, max_size=6), st.sets(st.sampled_from("abcz")))
def test_precomputed_scores_equal_the_plain_formula(documents, query):
    weights = (2.5, 0.5)
    expected = [plain_bm25f(documents, weights, query, document) for document in documents]
    assert fast_scores(list(zip(weights, zip(*documents, strict=True), strict=True)), query) == pytest.approx(expected)


@seeded
@given(
    st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1, unique=True), min_size=1, max_size=12),
    st.lists(st.sampled_from("abcz"), max_size=5),
)
def test_the_fast_scorer_equals_rank_bm25_where_their_formulas_are_the_same(documents, query):
    """That is on one field in which no word repeats, and with the IDF that never falls below zero."""
    reference = BM25Okapi(documents, k1=K1, b=B)
    holders = {term: sum(term in document for document in documents) for term in reference.idf}
    reference.idf = {term: math.log(1 + (len(documents) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}
    assert fast_scores([(1.0, documents)], query) == pytest.approx(reference.get_scores(query).tolist())
