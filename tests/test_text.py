import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.text import counted, is_plural, singular, some_of, split_words, terms
from tests.builders import seeded


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("getOrderItems", "get order items"),
        ("get_order_items", "get order items"),
        ("get-order-items", "get order items"),
        ("orders.items.get", "orders items get"),
        ("GET_ORDER", "get order"),
        ("HTTPServer", "http server"),
        ("listUserIDs", "list user ids"),
        ("getS3Bucket", "get s3 bucket"),
        ("s3bucket", "s3 bucket"),
        ("EC2instances", "ec2 instances"),
        ("searchV2", "search v2"),
        ("APIv2", "api v2"),
        ("créerHTTPServer", "creer http server"),
        ("получитьЗаказ", "получить заказ"),
        ("order #77, please!", "order 77 please"),
        ("🎉 — …", ""),
    ],
)
def test_identifiers_and_prose_split_into_words(text, words):
    assert split_words(text) == words.split()


@pytest.mark.parametrize("written", ["K8s", "k8s", "2FA", "2fa", "S3", "v2", "i18n", "EC2", "db"])
def test_a_short_technical_word_is_one_term_in_any_case(written):
    assert split_words(written) == [written.lower()]
    assert len(terms(written)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("café", "cafe"),
        ("cafe\u0301", "café"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("Œuvre", "œuvre"),
        ("ＡＰＩ", "api"),
        ("categories", "category"),
        ("statuses", "status"),
        ("buses", "bus"),
        ("people", "person"),
        ("shipping", "shipped"),
        ("заказы", "заказов"),
        ("новый", "новые"),
        ("счёт", "счет"),
    ],
)
def test_spellings_and_forms_of_one_word_give_one_term(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("word", "sentence"),
    [("주문", "주문을 조회해줘"), ("책", "책을 찾아줘"), ("订单", "请查询我的订单状态"), ("注文", "注文を検索する")],
)
def test_a_word_is_found_without_spaces_or_with_a_particle(word, sentence):
    assert set() < set(terms(word)) <= set(terms(sentence))


def test_stop_words_give_no_terms():
    assert terms("What is it that you would like?") == []


@pytest.mark.parametrize(
    ("plural", "one"),
    [("orders", "order"), ("addresses", "address"), ("boxes", "box"), ("policies", "policy"), ("movies", "movie")],
)
def test_a_singular_is_still_a_word(plural, one):
    assert singular(plural) == one


@pytest.mark.parametrize("word", ["status", "address", "analysis", "news", "alias", "dns"])
def test_a_final_s_does_not_always_make_a_plural(word):
    assert not is_plural(word)


def test_counts_read_as_english():
    assert [counted(number, "case") for number in (0, 1, 2001)] == ["0 cases", "1 case", "2,001 cases"]


def test_a_long_list_of_names_is_cut_short():
    assert some_of(["a", "b"], 2) == "a, b"
    assert some_of(["a", "b", "c", "d"], 2) == "a, b and 2 more"


@seeded
@given(st.text())
def test_any_text_gives_terms_that_are_neither_empty_nor_spaced(text):
    assert all(term.split() == [term] for term in terms(text))
