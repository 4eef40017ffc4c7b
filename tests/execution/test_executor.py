import gzip
import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.execution.executor import Executor
from lab.execution.target import Target
from lab.model.execution import EventKind, Failure
from tests.builders import notes_server, shop_spec
from tests.execution.services import Output, case_of, execute, plan_of, respond, tools_of

SHOP = tools_of(shop_spec())
READ = {"getOrder": {"orderId": "7"}}
WRITE = {"createOrder": {"sku": "A"}}
CHAIN = {"searchOrders": {}, "getOrder": {"orderId": Output("searchOrders", "data.id")}}
CONSENT = {"mutation_safety": "mutation_allowed"}
CLEANED = CONSENT | {"cleanup": {"tool": "deleteOrder", "bindings": {"orderId": {"from_response": "id"}}}}
SECRET = "planted-4f9a1c"


def secured(security, **schemes):
    spec = shop_spec() | {"security": security}
    spec["components"]["securitySchemes"] = schemes
    return tools_of(spec)


def key_in(location, name="key"):
    return {"type": "apiKey", "in": location, "name": name}


def drip(opening):
    def answer(handler):
        handler.wfile.write(opening)
        for _ in range(2000):
            handler.wfile.write(b"x")
            time.sleep(0.01)

    return answer


def test_an_output_feeds_the_next_step(start):
    service = start((200, {"data": [{"id": 41}, {"id": 42}]}, {"Set-Cookie": "a=b"}), (200, {"id": 41}))
    result = execute(service.url, SHOP, CHAIN, {"assertions": [{"path": "id", "equals": 41}]})
    assert result.passed
    assert service.routes == ["GET /sales/orders", "GET /sales/orders/41"]
    assert "Cookie" not in service.received[1].headers
    assert [event.kind for event in result.events] == ["auth_check", "auth_check", "call", "call", "assertion"]
    assert result.events[3].path == "/sales/orders/{orderId}"


@pytest.mark.parametrize("body", [{"data": []}, {"data": [{"id": None}]}, b"<html>"])
def test_a_missing_output_stops_the_chain(start, body):
    service = start((200, body))
    assert execute(service.url, SHOP, CHAIN).failure is Failure.MISSING_OUTPUT
    assert len(service.received) == 1


@pytest.mark.parametrize(
    ("status", "failure"),
    [(401, "unauthorized"), (403, "forbidden"), (404, "not_found"), (422, "client_error"), (502, "server_error")],
)
def test_a_status_fails_unless_the_case_allows_it(start, status, failure):
    service = start((status,))
    result = execute(service.url, SHOP, READ)
    assert (result.failure, str(status) in result.cause, bool(result.look_first)) == (failure, True, True)
    allowing = {"assertions": [{"type": "http_status", "in": [status]}]}
    assert execute(service.url, SHOP, READ, allowing).passed
    assert execute(service.url, SHOP, CHAIN, allowing).failure == failure  # it speaks of the last step only


def test_a_closed_port_is_a_connection_failure():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert execute(f"http://127.0.0.1:{reserved.getsockname()[1]}", SHOP, READ).failure is Failure.CONNECTION


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_slow_drip_times_out_and_names_the_limit(start, opening):
    service = start(drip(opening))
    by_case = execute(service.url, SHOP, READ, {"timeout_sec": 0.1})
    by_target = execute(service.url, SHOP, READ, timeout_sec=0.1)
    assert (by_case.failure, by_case.case_timed_out) == (Failure.TIMEOUT, True)
    assert (by_target.failure, by_target.case_timed_out) == (Failure.TIMEOUT, False)


def test_the_size_cap_counts_unpacked_bytes(start):
    service = start((200, gzip.compress(b"[" + b" " * 99_998 + b"]"), {"Content-Encoding": "gzip"}))
    assert execute(service.url, SHOP, READ, max_response_bytes=99_999).failure is Failure.TOO_LARGE
    empty = {"assertions": [{"path": "$", "count": 0}]}
    assert execute(service.url, SHOP, READ, empty, max_response_bytes=100_000).passed


@pytest.mark.parametrize(("asked", "calls"), [("0", 3), ("Mon, 01 Jan 2001 00:00:00 GMT", 3), ("3600", 1), ("x", 1)])
def test_retries_are_bounded(start, asked, calls):
    service = start((429, b"", {"Retry-After": asked}))
    assert execute(service.url, SHOP, READ).failure is Failure.CLIENT_ERROR
    assert len(service.received) == calls


def test_a_read_is_retried_and_a_write_never(start):
    answers = (503, b"", {"Retry-After": "0"}), (200, {})
    read = execute(start(*answers).url, SHOP, READ)
    assert (read.passed, read.events[-1].kind, read.events[-1].attempt) == (True, EventKind.RETRY, 2)
    assert execute(start(*answers).url, SHOP, WRITE, CONSENT, allow_mutations=True).failure is Failure.SERVER_ERROR


@pytest.mark.parametrize("location", ["{other}/api/x", "//{host}/api/x", "/apix", "/api/../x", "/api/%2e%2e/x", ""])
def test_a_redirect_off_the_target_is_refused(start, location):
    other = start()
    service = start((302, b"", {"Location": location.format(other=other.url, host=other.url[len("http://") :])}))
    assert execute(f"{service.url}/api", SHOP, READ).failure is Failure.REDIRECT_REFUSED
    assert (len(service.received), other.received) == (1, [])


def test_a_redirect_on_the_target_is_followed_but_repeats_no_write(start):
    service = start((307, b"", {"Location": "/moved"}), (200, {}))
    assert execute(service.url, SHOP, READ).passed
    assert service.routes[-1] == "GET /moved"
    loop = start((307, b"", {"Location": "/moved"}))
    assert execute(loop.url, SHOP, WRITE, CONSENT, allow_mutations=True).failure is Failure.REDIRECT_REFUSED
    assert len(loop.received) == 1
    assert execute(loop.url, SHOP, READ).failure is Failure.REDIRECT_REFUSED


def test_neither_a_proxy_nor_netrc_nor_the_specs_host_is_used(start, monkeypatch, write):
    service, other = start(), start()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", str(write("netrc", "default login a password b")))
    assert execute(service.url, tools_of(shop_spec() | {"servers": [{"url": f"{other.url}/v2"}]}), READ).passed
    assert (service.routes, other.received) == (["GET /v2/sales/orders/7"], [])
    assert "Authorization" not in service.received[0].headers


@pytest.mark.parametrize(("case", "operator"), [({}, False), ({}, True), (CONSENT, False)])
def test_a_write_needs_both_consents(start, case, operator):
    service = start()
    result = execute(service.url, SHOP, {"searchOrders": {}} | WRITE, case, allow_mutations=operator)
    assert ("case's consent" in result.skipped, "operator's consent" in result.skipped) == (not case, not operator)
    assert service.received == []


def test_a_tool_without_a_route_is_skipped(start):
    assert "no HTTP route" in execute(start().url, tools_of(notes_server()), {"get_note": {}}).skipped


@pytest.mark.parametrize(
    ("statuses", "expected_id", "failure", "calls"),
    [
        ((201, 204), 9, None, 2),
        ((201, 204), 8, "assertion", 2),
        ((201, 500), 9, "cleanup", 2),
        ((201, 500), 8, "assertion", 2),
        ((409, 204), 9, "client_error", 1),
    ],
)
def test_a_clean_up_follows_each_write_that_was_taken(start, statuses, expected_id, failure, calls):
    service = start((statuses[0], {"id": 9}), (statuses[1],))
    case = CLEANED | {"assertions": [{"path": "id", "equals": expected_id}]}
    result = execute(service.url, SHOP, WRITE, case, allow_mutations=True)
    assert (result.failure, "clean-up" in result.cause) == (failure, statuses[1] == 500)
    assert service.routes == ["POST /sales/orders", "DELETE /sales/orders/9"][:calls]


@pytest.mark.parametrize(
    "cleanup", [{"tool": "absent"}, {"tool": "deleteOrder"}, {"tool": "deleteOrder", "bindings": {"id": 1}}]
)
def test_an_unusable_clean_up_prevents_the_write(start, cleanup):
    service = start()
    result = execute(service.url, SHOP, WRITE, CONSENT | {"cleanup": cleanup}, allow_mutations=True)
    assert (result.failure, service.received) == (Failure.CLEANUP, [])


@pytest.mark.parametrize(
    ("scheme", "variable", "header", "sent"),
    [
        ({"type": "http", "scheme": "Bearer"}, "TOOLLAB_BEARER_TOKEN", "Authorization", "Bearer a:b"),
        ({"type": "oauth2"}, "TOOLLAB_AUTH_MAIN", "Authorization", "Bearer a:b"),
        ({"type": "http", "scheme": "basic"}, "TOOLLAB_BASIC_AUTH", "Authorization", "Basic YTpi"),
        (key_in("header"), "TOOLLAB_API_KEY", "key", "a:b"),
        (key_in("cookie"), "TOOLLAB_API_KEY", "Cookie", "key=a:b"),
    ],
)
def test_a_credential_is_sent_as_its_scheme_says(start, scheme, variable, header, sent):
    service = start()
    assert execute(service.url, secured([{"main": []}], main=scheme), READ, environ={variable: "a:b\n"}).passed
    assert service.received[0].headers[header] == sent


def test_alternatives_and_a_targets_own_variables(start):
    service, tools = start(), secured([{}, {"a": [], "b": []}], a=key_in("query", "a"), b=key_in("query", "b"))
    environ = {"A": "1", "B": "2", "TOOLLAB_API_KEY": "3"}
    execute(service.url, tools, READ, environ=environ)
    execute(service.url, tools, READ, environ=environ, credentials={"a": "A", "b": "B"})
    assert service.routes == ["GET /sales/orders/7", "GET /sales/orders/7?a=1&b=2"]


def test_auth_is_checked_for_every_step_before_the_first_call(start):
    service, tools = start(), secured([{"main": []}], main=key_in("header"))
    result = execute(service.url, tools | {"searchOrders": SHOP["searchOrders"]}, CHAIN)
    assert (result.failure, "TOOLLAB_API_KEY" in result.cause, service.received) == (Failure.NO_CREDENTIAL, True, [])


@pytest.mark.parametrize("location", ["query", "header", "cookie"])
@pytest.mark.parametrize(
    "last",
    [
        (200, {"id": SECRET}, {"Set-Cookie": SECRET}),
        (500, {"message": SECRET}),
        (302, b"", {"Location": f"/../{SECRET}/%2e%2e"}),
        lambda handler: handler.wfile.write(f"{SECRET}\r\n\r\n".encode()),
    ],
)
def test_a_planted_secret_is_nowhere_in_the_result_or_the_log(start, caplog, location, last):
    caplog.set_level(logging.DEBUG)
    service, tools = start((200, {"data": [{"id": SECRET}]}), last), secured([{"k": []}], k=key_in(location))
    case = {"assertions": [{"path": "id", "equals": "other"}]}
    result = execute(service.url, tools, CHAIN, case, {"TOOLLAB_API_KEY": SECRET})
    assert result.failure
    assert SECRET in service.routes[1]
    assert SECRET not in repr(result) + caplog.text


def test_no_more_cases_run_at_once_than_the_target_allows(start):
    pair, inside, peaks = threading.Barrier(2, timeout=30), [], []

    def answer(handler):
        inside.append(handler)
        peaks.append(len(inside))
        pair.wait()
        inside.remove(handler)
        respond(handler, 200)

    with Executor(Target("t", start(answer).url, concurrency=2), SHOP) as executor, ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: executor.run(plan_of(SHOP, **READ), case_of()), range(8)))
    assert all(result.passed for result in results)
    assert max(peaks) == 2
