"""The library's similarity against a real pg_trgm."""

import numpy as np
import pytest
from hypothesis import given, settings
from postgres_server import postgres_server
from trigram_texts import AWKWARD_PAIRS, every_character, related_texts

from evalstrata.sampling.similarity import similarity, similarity_matrix


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as server, server.connect() as connection:
        connection.execute("create extension pg_trgm")
        yield connection


def pg_trgm(postgres, pairs):
    query = "select similarity(a, b)::float8 from unnest(%s::text[], %s::text[]) as pairs (a, b)"
    return [score for (score,) in postgres.execute(query, [[a for a, _ in pairs], [b for _, b in pairs]])]


@pytest.mark.parametrize("pair", AWKWARD_PAIRS)
def test_awkward_pairs_score_as_in_pg_trgm(postgres, pair):
    assert [similarity(*pair)] == pg_trgm(postgres, [pair])


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(related_texts())
def test_the_matrix_holds_pg_trgm_scores(postgres, texts):
    expected = pg_trgm(postgres, [(a, b) for a in texts for b in texts])
    assert similarity_matrix(texts).ravel().tolist() == expected


def test_every_character_is_classed_and_folded_as_in_pg_trgm(postgres):
    lowered = postgres.execute("select text, lower(text) from unnest(%s::text[]) as text", [every_character()])
    pairs = [(text, other) for text, lower in lowered for other in (lower, "x")]
    assert [similarity(*pair) for pair in pairs] == pg_trgm(postgres, pairs)


def test_long_texts_score_as_in_pg_trgm(postgres):
    random = np.random.default_rng(0)
    texts = ["".join(random.choice(list("abcdefghijkl   "), size)) for size in (70, 300, 900, 5000)]
    expected = pg_trgm(postgres, [(a, b) for a in texts for b in texts])
    assert similarity_matrix(texts).ravel().tolist() == expected


def test_three_fifths_is_above_six_tenths():
    assert 0.6 < similarity("ab", "ab c") < 0.6000001


def test_no_texts_give_an_empty_matrix():
    assert similarity_matrix([]).shape == (0, 0)
