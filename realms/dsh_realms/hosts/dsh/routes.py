"""Decides who may use a hook's route, and turns a web request into a call of it."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

import msgspec

from dsh_base.events import ROOT
from dsh_base.i18n import Language, translate
from dsh_realms.core.endpoints import Crash
from dsh_realms.core.runtime import Runtime

FAULTS = "/dsh-hooks/api/faults"
"""The route that belongs to no hook. While Python is down the plugin answers it, with the cause as `down`."""


class WebRequest(msgspec.Struct, rename="camel"):
    """A web request as the plugin passes it on. `body` is None when it was over the plugin's limit of 64 KiB."""

    method: str
    path: str
    query: dict[str, str]
    body: str | None
    logged_in: bool
    address: str = ""
    host: str = ""
    origin: str | None = None
    fetch_site: str = ""


class WebResponse(msgspec.Struct):
    """What the plugin sends back. The body goes as JSON."""

    status: int
    body: dict[str, Any]
    headers: dict[str, str] = {}


def is_local(request: WebRequest) -> bool:
    """Return whether a program on this machine sent the request.

    A foreign page in the user's browser also connects from here, so the Host and Origin headers must be ours too.
    """
    try:
        host = urlsplit(f"//{request.host}")
        return (
            _is_loopback(request.address)
            and "@" not in request.host
            and (host.hostname == "localhost" or _is_loopback(host.hostname or ""))
            and (request.origin is None or urlsplit(request.origin).netloc.lower() == request.host.lower())
            and request.fetch_site.lower() != "cross-site"
        )
    except ValueError:
        return False


def _is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


async def respond(runtime: Runtime, request: WebRequest) -> WebResponse:
    """Check a request, call its route and return the response."""
    language: Language = "zh" if request.query.get("language") == "zh" else "en"
    if request.logged_in and "language" in request.query:
        runtime.endpoints.hear_page(language)
    if request.path == FAULTS and request.logged_in:
        return _list_faults(runtime, language)
    routes = {
        route["name"].partition(" ")[0]: route
        for route in runtime.endpoints.listed("route")
        if route["name"].partition(" ")[2] == request.path
    }
    open_to_locals = request.path != FAULTS and all(route["local"] for route in routes.values())
    if not (request.logged_in or (open_to_locals and is_local(request))):
        return _error(403, "Log in to DSH first.")
    if request.method not in routes:
        allowed = ", ".join(routes)
        return _error(405, f"Use {allowed}.", Allow=allowed) if routes else _error(404, "This route is turned off.")
    given: object = request.query
    if request.method == "POST":
        if request.body is None:
            return _error(400, "The body is larger than 64 KiB.")
        try:
            given = msgspec.json.decode(request.body.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            return _error(400, f"The body is not JSON: {error}")
    answer = await runtime.endpoints.call("route", routes[request.method]["name"], runtime.realm(ROOT), given)
    if answer.error:
        return _error(500 if isinstance(answer, Crash) else 400, answer.value)
    return WebResponse(200, {"ok": True, **answer.value})


def _list_faults(runtime: Runtime, language: Language) -> WebResponse:
    faults = [
        {"kind": each.kind, "text": translate(each.text, language), "fix": translate(each.fix, language)}
        for each in runtime.faults()
    ]
    commands = [each["name"] for each in runtime.endpoints.listed("command")]  # so that the page knows our replies
    return WebResponse(200, {"ok": True, "down": None, "faults": faults, "commands": commands})


def _error(status: int, text: str, **headers: str) -> WebResponse:
    return WebResponse(status, {"ok": False, "error": text}, headers)
