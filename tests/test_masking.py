import pytest

from lab.masking import MASK, mask_credentials

# Put together here, so that no scanner takes this file for a leak.
BODY = "a1B2" * 9
PRIVATE_KEY = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n"
PREFIXES = ["sk-", "sk-proj-", "sk-ant-", "sk_live_", "ghp_", "github_pat_", "glpat-", "hf_", "npm_", "xoxb-"]


@pytest.mark.parametrize(
    "credential",
    [
        *(prefix + BODY for prefix in PREFIXES),
        "AKIA" + "A1" * 8,
        "AIza" + BODY[:35],
        f"eyJ{BODY}.{BODY}.{BODY}",
        PRIVATE_KEY + "-----END RSA " + "PRIVATE KEY-----",
    ],
)
def test_a_credential_is_masked_and_the_words_around_it_are_kept(credential):
    assert mask_credentials(f"use {credential} for this") == f"use {MASK} for this"


@pytest.mark.parametrize(
    "template",
    ["Authorization: Bearer {}", '"authorization": "Basic {}"', "send bearer {} along", "postgres://ann:{}@db/shop"],
)
def test_what_introduces_a_secret_stays_readable(template):
    masked = mask_credentials(template.format(BODY))
    assert masked == template.format(MASK)
    assert mask_credentials(masked) == masked


def test_a_private_key_that_was_cut_short_is_masked_to_the_end():
    assert mask_credentials(f"key: {PRIVATE_KEY}") == f"key: {MASK}"


def test_every_credential_in_a_text_is_masked():
    assert mask_credentials(f"sk-{BODY}, ghp_{BODY}") == f"{MASK}, {MASK}"


@pytest.mark.parametrize(
    "text",
    [
        "Uses bearer authentication",
        "task-management-for-large-teams-2024",
        "npm_install_all_the_packages",
        "http://localhost:8080/users/ann@example.com",
        "order 550e8400-e29b-41d4-a716-446655440000",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_credentials(text) == text
