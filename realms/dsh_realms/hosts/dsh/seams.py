"""What is lost on a DSH that lacks one of the parts that we rely on. The plugin's `seams.mjs` looks for them."""

LOSSES = {
    "session.eventAt or requestHeader": "no hook can follow a session",
    "tools.register": "the model gets no context tools",
    "llm.resolveModelInfo": "the window is unknown, and no reminder is given",
    "llm.prepareCall or agents.currentInitiator": "replies in a narrowed window keep their usual cap",
    "way to lower maxTokens": "replies in a narrowed window keep their usual cap",
    "sessionPersistence.locate": "the history tools, the brief and handoff are off",
    "sessions.flush": "the history tools may miss the latest events",
    "compaction.compactIfNeeded": "a new window may fail to open",
    "compaction.compactRegion": "no new window can be opened",
    "way to hand compaction a summary": "each new window calls the summariser",
    "commands.register": "the slash commands are off",
    "connection.requestRejection": "the context panel is off",
}
