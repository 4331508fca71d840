"""The sessions that a text can have travelled to or from: parents, forks, subagents, predecessors and successors."""

from functools import cache

from dsh_base import Refusal
from dsh_hooks.archive import StoredSession, list_sessions, root_of
from dsh_hooks.notebook import Mentions, Notebook, chain_of, verify
from dsh_hooks.transcripts import LogReader


def relatives_of(session: StoredSession, notebook: Notebook, warnings: list[str]) -> dict[str, StoredSession | None]:
    """Find a session's relatives by id, itself first. One that was deleted is None, since its notes may remain."""
    stored = {each.id: each for each in list_sessions(root_of(session.path), warnings)} | {session.id: session}

    @cache
    def predecessors(session_id: str) -> list[str]:
        mentions = Mentions()
        try:
            for item in LogReader(stored[session_id].path).read_items(Mentions.TYPES):
                mentions.add(item)
        except (Refusal, OSError) as error:
            warnings.append(str(error))
        return chain_of(verify(mentions.found, notebook).values())

    def nearest(session_id: str) -> list[str | None]:
        near: list[str | None] = [each.id for each in stored.values() if each.header.parent == session_id]
        if own := stored.get(session_id):
            near += [own.header.parent, *predecessors(session_id)]
        if any(note.handoff for note in notebook.read(session_id).notes):  # only then are other logs worth reading
            near += [each for each in stored if session_id in predecessors(each)]
        return near

    found = [session.id]
    for session_id in found:
        found += [each for each in dict.fromkeys(nearest(session_id)) if each and each not in found]
    return {session_id: stored.get(session_id) for session_id in found}
