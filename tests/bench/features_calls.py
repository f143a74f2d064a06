"""Calls within an era and across: plain, with progress, and with a question for the client."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from catalog_server import Json
from features_clients import ANSWERS, ERAS, Client, HttpClient, Rest, StdioClient, require
from features_meter import Meter, Timing, Trial
from features_node import Node
from features_server import entry

SERVERS = {era: entry(era) for era in ERAS}
TEXT_KILOBYTES = 4
PROGRESS_STEPS = 300
CALLS_TOGETHER = 100


def calls(trial: Trial) -> Iterator[Timing]:
    """Time each kind of call from a client of each era, through each interface."""
    with trial.node(SERVERS) as node:
        for era in ERAS:
            yield from _of_client(
                partial(Meter, node, interface="HTTP"), HttpClient(node, era), trial
            )
            yield from _of_attachment(node, era, trial)
        yield from _without_mcp(node, trial)
    with trial.node(SERVERS, has_tls=True) as node:
        for era in ERAS:
            yield from _of_client(
                partial(Meter, node, interface="TLS"), HttpClient(node, era), trial
            )


def _text(trial: Trial) -> tuple[str, str]:
    """Return a text, and its size."""
    kilobytes = TEXT_KILOBYTES * trial.factor
    return 'A "line", é.\n' * (kilobytes * 1000 // len('A "line", é.\n')), f"{kilobytes} KB"


def _of_client(meter: Callable[[str], Meter], client: Client, trial: Trial) -> Iterator[Timing]:
    text, size = _text(trial)
    steps = PROGRESS_STEPS * trial.factor
    for server in ERAS:
        way = f"{client.era} → {server}"
        yield meter(size).often(f"Call, {way}", partial(_echo, client, server, text))
        if server == client.era:
            continue
        yield meter(f"{steps:,} steps").often(
            f"Progress, {way}", partial(_progress, client, server, steps)
        )
        for name, question in _questions(text).items():
            yield meter(size).often(f"{name}, {way}", partial(_ask, client, server, question))


def _of_attachment(node: Node, era: str, trial: Trial) -> Iterator[Timing]:
    with closing(StdioClient(node, era)) as client:
        meter = partial(Meter, node, interface="stdio", attachments=[client.process.pid])
        yield from _of_client(meter, client, trial)
        together = CALLS_TOGETHER * trial.factor
        call = {"name": f"{era}__echo", "arguments": {"message": "hello"}}
        yield meter(f"{together:,} calls").often(
            f"Calls at once, {era}", partial(client.ask_together, "tools/call", call, together)
        )


def _without_mcp(node: Node, trial: Trial) -> Iterator[Timing]:
    text, size = _text(trial)
    arguments = {"message": text}
    rest = Rest(node)
    for server in ERAS:
        feature, tool = f"Call of a {server} server", f"{server}__echo"
        post = partial(rest.ask, "POST", f"/api/tools/{tool}", arguments, json.dumps(text))
        yield Meter(node, size, "REST").often(feature, post)
        command = partial(node.run, "call", tool, json.dumps(arguments), expect=text.strip())
        yield Meter(node, size, "CLI").often(feature, command)


def _echo(client: Client, server: str, text: str) -> None:
    require(client.call(f"{server}__echo", {"message": text}) == text, "the call's message")


def _progress(client: Client, server: str, steps: int) -> None:
    before = client.notices
    client.call(f"{server}__progress", {"steps": steps}, _meta={"progressToken": "steps"})
    require(client.notices - before == steps, f"{steps} steps, and not {client.notices - before}")


def _questions(text: str) -> dict[str, Json]:
    form = {"message": text, "requestedSchema": {"type": "object", "properties": {}}}
    message = {"role": "user", "content": {"type": "text", "text": text}}
    return {
        "Elicitation": {"method": "elicitation/create", "params": form},
        "Sampling": {
            "method": "sampling/createMessage",
            "params": {"messages": [message], "maxTokens": 100},
        },
    }


def _ask(client: Client, server: str, question: Json) -> None:
    answer = json.loads(client.call(f"{server}__ask", question))
    require(answer == ANSWERS[question["method"]], "the client's answer")
