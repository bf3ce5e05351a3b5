"""The filter `llm`, against a scripted server."""

import csv
import json
import socket
import ssl
import subprocess
import threading
import time
from datetime import UTC, date, datetime
from decimal import Decimal
from email.utils import formatdate, parsedate_to_datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.chat_server import ChatServer, Response, completion, failure
from support.logs import table
from support.tabular import outcomes

KEY = "sk-4fT9/qLw2Zx8+Vb7Nm1Rc6Hy3"
WITH_KEY = {"key_variable": "MY_KEY", "env": {"MY_KEY": KEY}}
RETRY = "{ retries = 2, backoff = 0 }"


@pytest.fixture
def server():
    """Unless a test gives it another script, it replies with the question."""
    with ChatServer(lambda request: request.question) as running:
        yield running


@pytest.fixture
def ask(cli, tmp_path, server):
    """Runs the filter `f` on texts, or on a file. Gives the outcomes and the messages."""

    def run(rows, *, top="", calls=None, feature_is=None, status=0, env=None, **keys):
        if isinstance(rows, list):
            with (tmp_path / "rows.csv").open("w", newline="") as file:
                csv.writer(file).writerows([("text", "n"), *((text, 1) for text in rows)])
            rows = "rows.csv"
        keys = {"llm": "{text}", "url": server.url, "model": "tiny", **keys}
        lines = [top, 'strategy = "written"', f'workload = {{ plugin = "table", path = "{rows}" }}']
        lines.append('queries.q = ["f"]')
        if feature_is is None:
            lines.append("[filters.f]")
        else:
            test = json.dumps(f"reply == '{feature_is}'")
            lines += [f"filters.f = {{ test = {test}, cost = 0.0 }}", "[features.reply]"]
        lines += [
            f"{key} = {json.dumps(value)}" for key, value in keys.items() if value is not None
        ]
        lines += [f"calls = {calls}"] if calls else []
        (tmp_path / "case.toml").write_text("\n".join(lines))
        options = ["-o", "case.h5", "--force", "--answers", "-"]
        done = cli("run", "case.toml", *options, status=status, env=env)
        return outcomes(done.stdout, ["q"])["q"], done.stderr

    return run


def questions(server):
    return [request.question for request in server.requests]


# ---- The request


def test_a_request_has_the_model_the_key_and_the_question(ask, server):
    server.script = lambda _: "yes"
    assert ask(["rain"], llm="Is it wet? {text}", **WITH_KEY)[0] == "T"
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.headers["Content-Type"] == "application/json"
    assert request.body == {
        "model": "tiny",
        "temperature": 0,
        "stream": False,
        "messages": [
            {"role": "system", "content": "Answer with one word: yes or no."},
            {"role": "user", "content": "Is it wet? rain"},
        ],
    }


def test_its_settings_reach_the_server(ask, server):
    ask(["yes"], system="Be brief.", max_tokens=5, temperature=0.5)
    ask(["yes"], system="", extra='{"temperature": null, "seed": 3}')
    first, second = server.requests
    assert "Authorization" not in first.headers
    assert first.body["messages"][0] == {"role": "system", "content": "Be brief."}
    assert (first.body["max_tokens"], first.body["temperature"]) == (5, 0.5)
    messages = [{"role": "user", "content": "yes"}]
    assert second.body == {"model": "tiny", "stream": False, "seed": 3, "messages": messages}


@pytest.mark.parametrize(
    ("ending", "query"), [("/", ""), ("/chat/completions", ""), ("?version=2", "?version=2")]
)
def test_the_address_may_be_written_in_several_ways(ask, server, ending, query):
    ask(["yes"], url=server.url + ending)
    assert server.requests[0].path == "/v1/chat/completions" + query


def test_a_fields_text_is_only_text(ask, server):
    texts = ["{n}", "{{text}} }", '"}], "model": "other', "a\\b\n\tc", "blåbær 🍓", "x" * 2_000_000]
    ask(texts, llm="{{{n}}} <{text}> {{n}} {n}")
    assert questions(server) == [f"{{1}} <{text}> {{n}} 1" for text in texts]
    assert {request.body["model"] for request in server.requests} == {"tiny"}


def test_numbers_and_times_are_as_the_file_has_them(ask, server, tmp_path):
    rows = ["007;1.048,50;15 Jan 2024", "012;7,25;20 Feb 2024"]
    (tmp_path / "odd.csv").write_text("\n".join(["code;speed;day", *rows]))
    ask("odd.csv", llm="{code};{speed};{day}")
    assert questions(server) == rows

    cells = {
        "count": 2**60 + 1,
        "share": 0.1,
        "price": Decimal("1.50"),
        "day": date(2024, 1, 31),
        "at": datetime(2024, 1, 31, 8, tzinfo=UTC),
        "wet": True,
    }
    pq.write_table(pa.Table.from_pylist([cells]), tmp_path / "typed.parquet")
    ask("typed.parquet", llm=" ".join(f"{{{name}}}" for name in cells))
    assert questions(server)[-1] == f"{2**60 + 1} 0.1 1.50 2024-01-31 2024-01-31T08:00:00 true"


def test_nothing_is_sent_for_a_missing_value_or_for_bytes_that_are_no_text(ask, server, tmp_path):
    pq.write_table(pa.table({"text": [b"yes", None, b"caf\xe9"]}), tmp_path / "bytes.parquet")
    for keys in ({}, {"feature_is": "yes"}):
        letters, messages = ask("bytes.parquet", **keys)
        assert letters == "TFE"
        assert '"text" is not a text in UTF-8' in messages
    assert questions(server) == ["yes", "yes"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"llm": "Is it? {txet}"}, 'no column "txet"'),
        ({"llm": "Is it? {text"}, 'the brace at "{text" encloses no field'),
        ({"llm": "{text} }"}, "encloses no field"),
        ({"llm": "{text} {}"}, "encloses no field"),
        ({"llm": '{text} as {"a": 1}'}, "{{ or }} for a brace"),
        ({"llm": "Is it? {{text}}"}, "the same for every item"),
        ({"url": None}, '"url"'),
        ({"model": None}, '"model"'),
        ({"url": "file:///no-such-file"}, "http or https"),
        ({"url": "/v1"}, "http or https"),
        ({"calls": "{ batch = 8 }"}, "concurrent = 8"),
        ({"extra": "[1]"}, "a JSON object"),
        ({"extra": '{"stream": true}'}, "cannot set"),
        ({"reply_token_cost": 2}, '"token_cost" too'),
        ({"key_variable": "NO_SUCH_KEY"}, "NO_SUCH_KEY is not set"),
        ({"key_variable": "MY_KEY", "env": {"MY_KEY": ""}}, "is empty"),
        ({"key_variable": "MY_KEY", "env": {"MY_KEY": KEY + "\r\nA: b"}}, "a line break"),
        ({"key_variable": KEY}, "is not set"),
    ],
)
def test_a_mistake_is_refused_before_any_work(ask, server, tmp_path, keys, message):
    _, messages = ask(["yes"], status=2, **keys)
    assert message in messages
    assert KEY not in messages
    assert not server.requests
    assert not (tmp_path / "case.h5").exists()


# ---- The reply

VERDICTS = {
    "T": [
        *("yes", "Yes.", " YES!\n", '"Yes"', "`true`", "Answer: **Yes**", "Yes, it is raining."),
        *("<think>No, wait. Maybe?</think>\n\nYes", "Is it? No.\n</think>Yes"),
        [{"type": "thinking", "text": "no"}, {"type": "text", "text": "yes"}],
    ],
    "F": ["no", "**No**", "No.", "False", "No - it is dry.", "**No**\n\nThe road is dry."],
    "E": [
        *(
            "yes and no",
            "Yes, and no.",
            "yes/no",
            "Yes?",
            "Not sure",
            "Nobody",
            "Yesterday",
            "Noël",
        ),
        *("Yes, not really.", "Yes, or not.", "No. Insufficient information.", "No, as an AI"),
        *("No idea", "No-one knows", "No, I can't help with that.", "Yes, probably.", "Maybe"),
        *("It is not a yes", "1", "", " \n", None, 1, "<think>Yes", "<think>Yes</think>"),
    ],
}


def test_only_a_clear_reply_is_true_or_false(ask, server):
    cases = [(reply, letter) for letter, replies in VERDICTS.items() for reply in replies]
    server.script = lambda request: completion(cases[int(request.question)][0])
    letters, _ = ask(list(range(len(cases))))
    assert [(reply, letter) for (reply, _), letter in zip(cases, letters, strict=True)] == cases


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (completion("Not sure"), 'the reply "Not sure" is not a clear yes or no'),
        (completion("\x1b[2J" + "é" * 5000), 'the reply "\\u001b[2Jééé'),
        (completion("No", "length"), 'the reply "No" was cut short'),
        (completion("No", "content_filter"), "content_filter"),
        (completion(None), "the reply is empty"),
        (completion(None, refusal="No."), 'the model refused: "No."'),
        (Response(body=b"<html>\xff</html>"), 'no chat completion: "<html>'),
        (Response(body={"choices": []}), "no chat completion"),
        (Response(body={"choices": ["yes"], "usage": 1}), "no chat completion"),
        (Response(body=b"[" * 500_000 + b"]" * 500_000), "1000000 bytes of JSON"),
        (completion("yes" + " " * 5_000_000), "longer than 4 MiB"),
        (failure(404, "no such model"), 'status 404: "no such model"; check "model"'),
    ],
)
def test_an_error_says_briefly_what_came(ask, server, response, message):
    server.script = lambda request: response if request.question == "bad" else "yes"
    letters, messages = ask(["good", "bad", "good"])
    assert letters == "TET"
    assert message in messages
    assert len(messages) < 2000


def test_a_feature_is_the_whole_reply(ask, server):
    server.script = lambda request: completion(*request.question.split("|"))
    replies = ["Not sure", "<think>Hm</think> Not sure\n", "yes", "Not sure|length", "|stop"]
    assert ask(replies, feature_is="Not sure")[0] == "TTFEE"
    assert [message["role"] for message in server.requests[0].body["messages"]] == ["user"]


def test_tokens_are_the_cost_also_of_an_unclear_reply(ask, server, tmp_path):
    responses = {
        "clear": completion("yes", tokens=(20, 1)),
        "unclear": completion("Hm", tokens=(30, 5)),
        "cut": completion("No", "length", tokens=(7, 2)),
        "uncounted": completion("yes", tokens=None),
        "failed": failure(500),
    }
    server.script = lambda request: responses[request.question]
    assert ask(list(responses), token_cost=1)[0] == "TEEEE"
    assert table(tmp_path / "case.h5", "items")["cost"].tolist() == [21, 35, 9, 0, 0]
    ask(list(responses), token_cost=0.5, reply_token_cost=4)
    assert table(tmp_path / "case.h5", "items")["cost"].tolist() == [14, 35, 11.5, 0, 0]
    assert ask(["uncounted"])[0] == "T"


# ---- Faults


def test_only_what_may_succeed_is_tried_again(ask, server):
    final = {str(status): failure(status) for status in (400, 401, 403, 404, 413, 422, 501)}
    final["spent"] = Response(429, {"error": {"code": "insufficient_quota"}})
    final["unclear"] = completion("Hm")
    passing = {str(status): failure(status) for status in (408, 500, 502, 503, 504)}
    passing["garbled"] = Response(body=b'{"choi')
    faults = final | passing
    server.script = lambda request: faults.get(request.question, "yes")
    assert ask(["good", *faults], calls=RETRY)[0] == "T" + "E" * len(faults)
    attempts = {name: questions(server).count(name) for name in faults}
    assert attempts == dict.fromkeys(final, 1) | dict.fromkeys(passing, 3)


def test_an_unclear_reply_is_drawn_again_if_the_model_samples(ask, server):
    server.script = lambda request: "yes" if request.repeats else "Hm"
    assert ask(["a"], calls=RETRY, temperature=0.7)[0] == "T"


def test_a_dropped_connection_is_tried_again(ask, server):
    server.script = lambda request: "yes" if request.repeats else None
    assert ask(["a"])[0] == "E"
    assert ask(["b"], calls=RETRY)[0] == "T"


@pytest.mark.parametrize(("status", "wait"), [(429, "1"), (503, "0.6"), (429, "date"), (429, None)])
def test_a_busy_server_gets_its_pause_and_uses_up_no_retry(ask, server, status, wait):
    times = {}

    def script(request):
        now = time.time()
        if request.repeats:
            times["came"] = now
            return "yes"
        if wait != "date":
            times["due"] = now + float(wait or 0)
            return failure(status, retry_after=wait)
        written = formatdate(now + 1.6, usegmt=True)
        times["due"] = parsedate_to_datetime(written).timestamp()
        return failure(status, retry_after=written)

    server.script = script
    assert ask(["a"], calls="{ retries = 0, backoff = 0 }")[0] == "T"
    assert times["came"] >= times["due"]


def test_a_call_that_times_out_hangs_up(ask):
    """This server answers a second connection only once the first is closed."""
    body = json.dumps(completion("yes").body)
    response = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    def serve(listener):
        for sent in (b"", response):
            with listener.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(sent)
                while connection.recv(4096):
                    pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        assert ask(["a"], url=url, calls="{ timeout = '1s', retries = 1 }")[0] == "T"


def test_a_server_that_is_down_stops_the_run(ask):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        letters, messages = ask(["a"] * 200, url=f"http://127.0.0.1:{port}/v1", status=1)
    assert len(letters) < 200
    assert "no response was read" in messages
    assert str(port) in messages


# ---- Connections


def test_calls_are_concurrent_and_each_keeps_its_connection(ask, server):
    together = threading.Barrier(4, timeout=60)

    def script(request):
        if request.question == "Yes!":
            together.wait()
        return request.question

    server.script = script
    letters, _ = ask(
        ["Yes!"] * 4 + ["yes", "no"] * 20, top="in_flight = 16", calls="{ concurrent = 4 }"
    )
    assert letters == "TTTT" + "TF" * 20
    assert server.most_open == 4
    assert len({request.client_port for request in server.requests}) == 4


def test_the_loopback_address_is_reached_without_a_proxy(ask, server):
    with ChatServer(lambda _: "no") as proxy:
        env = dict.fromkeys(["http_proxy", "all_proxy"], proxy.url.removesuffix("/v1"))
        env |= {"no_proxy": "", "NO_PROXY": ""}
        assert ask(["yes"], env=env)[0] == "T"
        assert not proxy.requests


def test_a_certificate_must_be_trusted(ask, tmp_path):
    certificate, private = tmp_path / "certificate.pem", tmp_path / "private.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", private]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, private)
    with ChatServer(lambda _: "yes", tls) as secure:
        letters, messages = ask(["a"], url=secure.url, **WITH_KEY)
        assert (letters, secure.requests) == ("E", [])
        assert "certificate" in messages
        assert ask(["a"], url=secure.url, env={"SSL_CERT_FILE": str(certificate)})[0] == "T"


# ---- The key


def test_a_redirect_is_not_followed(ask, server):
    with ChatServer(lambda _: "yes") as other:
        server.script = lambda _: Response(307, headers={"Location": other.url})
        letters, messages = ask(["a"], calls=RETRY, **WITH_KEY)
        assert (letters, len(server.requests), other.requests) == ("E", 1, [])
    assert "a redirect is not followed" in messages


def assert_key_is_nowhere(messages, folder):
    written = [path.read_bytes() for path in folder.iterdir() if path.name != "case.toml"]
    for piece in (KEY[:7], KEY[8:16], KEY[-9:]):
        assert piece not in messages
        assert not any(piece.encode() in content for content in written)


@pytest.mark.parametrize(
    "echo",
    [
        failure(401, f"Wrong key: {KEY}"),
        failure(401, f"Wrong key: {KEY[:20]}..."),
        failure(401, "." * 190 + KEY),
        Response(500, f"Authorization: Bearer {KEY}".encode()),
        Response(400, json.dumps({"seen": [KEY]}).replace("/", "\\/").encode()),
        completion(f"Your key is {KEY}"),
        completion(KEY, "length"),
        completion(None, refusal=KEY),
    ],
)
def test_an_echoed_key_reaches_no_message_or_file(ask, server, tmp_path, echo):
    server.script = lambda _: echo
    _, messages = ask(["a"], top='remember = "paid.db"', **WITH_KEY)
    assert "[key]" in messages
    assert_key_is_nowhere(messages, tmp_path)


def test_an_echoed_key_is_no_part_of_a_feature(ask, server, tmp_path):
    server.script = lambda _: f"It is {KEY}."
    letters, messages = ask(
        ["a"], top='remember = "paid.db"', feature_is="It is [key].", **WITH_KEY
    )
    assert letters == "T"
    assert b"It is [key]." in b"".join(path.read_bytes() for path in tmp_path.glob("paid.db*"))
    assert_key_is_nowhere(messages, tmp_path)


@pytest.mark.parametrize("form", ["http://me:{secret}@{place}", "http://{place}?api_key={secret}"])
def test_credentials_in_the_address_are_refused(ask, server, tmp_path, form):
    url = form.format(secret=KEY[8:16], place=server.url.removeprefix("http://"))
    _, messages = ask(["yes"], url=url, status=2)
    assert "holds credentials" in messages
    assert_key_is_nowhere(messages, tmp_path)


def test_a_result_is_remembered_by_what_decides_the_reply(ask, server):
    server.script = lambda request: "Hm" if request.question == "unclear" else "yes"

    def sent(**keys):
        server.requests.clear()
        ask(["a", "unclear"], top='remember = "paid.db"', **keys)
        return questions(server)

    assert sent() == ["a", "unclear"]
    same = {"url": server.url + "/", "token_cost": 2, "calls": "{ concurrent = 2 }", **WITH_KEY}
    assert sent(**same) == ["unclear"]
    changes = {
        "llm": "{text}.",
        "model": "other",
        "system": "Be brief.",
        "max_tokens": 9,
        "temperature": 1,
        "extra": '{"seed": 1}',
    }
    for key, value in changes.items():
        assert len(sent(**{key: value})) == 2, key
