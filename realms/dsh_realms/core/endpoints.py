"""Where a host brings calls of tools, commands and routes, and gets an answer whatever the hook does."""

from typing import Any, NamedTuple

from dsh_base.config.values import read_struct
from dsh_base.errors import Refusal
from dsh_base.events import Session, well_formed
from dsh_base.i18n import Language, translate
from dsh_realms.core import texts
from dsh_realms.core.offers import Kind, Offer
from dsh_realms.core.realm import Realm, Undo, language_of
from dsh_realms.core.supervisor import Supervisor

CALL_SECONDS = 120


class EndpointResult(NamedTuple):
    """The outcome of a call: what the function returned, or a message if `error` is set."""

    value: Any
    error: bool = False


class Crash(EndpointResult):
    """The answer when the function itself went wrong, as opposed to refusing what it was given."""


class Endpoints:
    """The tools, commands and routes that the loaded hooks offer."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._offers: list[Offer] = []
        self.page_language: Language | None = None
        """The language of the web page that has asked last, in which commands are described and answered."""

    def hear_page(self, language: Language) -> None:
        """Note the language of a page that asks something."""
        if language != self.page_language:
            self.page_language = language
            self._supervisor.changed()

    def add(self, offer: Offer) -> Undo:
        """Add an offer, and return the function that removes it. Only one hook's instances may share a name."""
        for other in self.named(offer.kind, offer.name):
            owner = other.handler.hook
            if owner.name != offer.handler.hook.name or owner is offer.handler.hook:
                raise ValueError(f"{owner.label} already has the {offer.kind} {offer.name}")
        self._offers.append(offer)
        return lambda: self._offers.remove(offer)

    def named(self, kind: Kind, name: str) -> list[Offer]:
        """Return the offers of that name, one for each realm in which the hook has an instance."""
        return [offer for offer in self._offers if (offer.kind, offer.name) == (kind, name)]

    def listed(self, kind: Kind) -> list[dict[str, Any]]:
        """Return what the host should register. Each name comes once, since a host has one list for all realms."""
        first = {offer.name: offer for offer in reversed(self._offers) if offer.kind == kind}
        listed = [{"name": name, **offer.listing} for name, offer in sorted(first.items())]
        if kind != "command":
            return listed
        language = self.page_language or self._supervisor.settings.shared_language
        return [each | {key: translate(each[key], language) for key in ("description", "hint")} for each in listed]

    async def call(
        self, kind: Kind, name: str, realm: Realm, given: Any, session: Session | None = None
    ) -> EndpointResult:
        """Check the arguments, call the function that serves the realm, and put any error into words."""
        language = language_of(self._supervisor.settings, realm, session.id if session else "")
        if kind == "command":
            language = self.page_language or language
        offer = next((each for each in self.named(kind, name) if each.handler.hook.serves(realm)), None)
        if offer is None:
            return EndpointResult(texts.OFF(language, name=name), error=True)
        if offer.arguments:
            try:
                given = read_struct(offer.arguments, given)
            except Refusal as error:
                problem = texts.BAD_ARGUMENTS.fill(problem=error, tool=name) if kind == "tool" else error
                return EndpointResult(translate(problem, language), error=True)
        if kind == "route":  # a page may be shown in another language than the one that the model reads
            language = getattr(given, "language", None) or language
        what = f"{kind} {name}"
        expected, arguments = (dict, [given]) if kind == "route" else (str, [given, session])

        def check(value: object) -> str:
            return "" if isinstance(value, expected) else f"it returned {type(value).__name__}, not {expected.__name__}"

        result = await self._supervisor.run(offer.handler, what, *arguments, seconds=CALL_SECONDS, check=check)
        if isinstance(result.value, Refusal):
            return EndpointResult(well_formed(translate(result.value, language)), error=True)
        if result.outcome != "ok":
            # Logged but not counted: input from one model must not take the tool from every other session.
            self._supervisor.judge(offer.handler, what, result._replace(outcome="refused"))
            return Crash(well_formed(texts.FAILED(language, name=name, cause=result.cause)), error=True)
        return EndpointResult(result.value if kind == "route" else well_formed(result.value))
