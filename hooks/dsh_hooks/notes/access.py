"""Which other sessions a model may read. It lies here because a handoff's note is the key to the session behind it."""

from dsh_hooks.archive import Scope, StoredSession, find_session, list_sessions, root_of
from dsh_hooks.archive.hook import Archive
from dsh_hooks.config import HistoryConfig, NotesConfig, or_default
from dsh_hooks.formatting import quote
from dsh_hooks.notebook.handoffs import Mentions, chain_of, verify
from dsh_hooks.notebook.notebook import Notebook
from dsh_hooks.notes import texts
from dsh_realms import Context, Refusal, Session


class Access:
    """For a hook that injects `archive`. It works whether or not the `notes` hook is on."""

    def __init__(self, ctx: Context) -> None:
        self.notebook = Notebook(or_default(ctx.config_of("notes"), NotesConfig).folder(ctx.home), ctx.home)
        self._ctx = ctx
        self._archive = ctx.service(Archive)

    async def readable(self, session: Session, session_id: str | None) -> StoredSession:
        """Open the session that a model names, or with no id its own.

        One refusal serves for a session that is absent and one that is out of scope, so it gives nothing away.
        """
        own = await self._archive.own(session)
        if not (wanted := (session_id or "").strip()) or wanted == session.id:
            return own
        await self._archive.flush_if_live(wanted)
        scope = self._scope(session, own)

        def find() -> StoredSession | None:
            other = find_session(root_of(own.path), wanted)
            return other if other and (scope is None or other in scope) else None

        if found := await self._ctx.offload(find):
            return found
        text = texts.NO_SESSION if scope is None else texts.OUT_OF_SCOPE
        raise Refusal(text.fill(id=quote(wanted)))

    async def all_readable(self, session: Session) -> tuple[list[StoredSession], int]:
        """List the sessions in scope, and count those that could not be opened, whose folder is unknown."""
        own = await self._archive.own(session)
        scope = self._scope(session, own)
        unreadable: list[str] = []

        def find() -> list[StoredSession]:
            return [each for each in list_sessions(root_of(own.path), unreadable) if scope is None or each in scope]

        found = await self._ctx.offload(find)
        for each in found:
            if each.id != session.id:
                await self._archive.flush_if_live(each.id)
        return found, len(unreadable)

    def predecessors(self, stored: StoredSession) -> list[str]:
        """List the ids of the sessions whose task was handed to this one, the earliest first. This blocks."""
        mentions = self._archive.ask(stored, Mentions, lambda fold: list(fold.found), masks=False)
        return chain_of(verify(mentions, self.notebook).values())

    def _scope(self, session: Session, own: StoredSession) -> Scope | None:
        if or_default(self._ctx.config_of("history", session.id), HistoryConfig).scope == "all":
            return None
        return Scope(own, self.predecessors)
