"""A transcript's events in the form in which a host gives them."""

from pathlib import Path

from dsh_hooks.meter.usage import LOGGED_TYPES
from dsh_hooks.transcripts.log import Event, LogReader, Surface
from dsh_realms import SessionEvent, Snapshot


def live_event(session_id: str, event: Event) -> SessionEvent:
    return SessionEvent(
        session_id=session_id,
        type=event.type,
        seq=event.seq,
        time=event.time,
        data=event.data,
        on_surface=event.on_surface,
        replaces=event.replaces,
    )


def snapshot_of(path: Path) -> Snapshot:
    """Only what is in view is held, so memory does not grow with the log."""
    reader, surface, seq = LogReader(path), Surface(), -1
    header: list[Event] = []
    summaries: list[Event] = []
    in_view: dict[int, Event] = {}
    for event in reader.read_new(LOGGED_TYPES):
        seq = event.seq
        if event.type == "request/header":
            header = [event]
        elif event.type == "compaction/summary":
            summaries.append(Event(event.type, seq, event.time, {"provider": event.data.get("provider")}))
        elif event.on_surface:
            in_view[seq] = event
            for shadowed in surface.apply(event):
                in_view.pop(shadowed, None)
    events = [*header, *(in_view[each] for each in surface.seqs if each in in_view), *summaries]
    return Snapshot(seq, tuple(live_event(reader.header.id, event) for event in events))
