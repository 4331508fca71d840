"""What has been said in a session: all that the user typed, the latest answers, and what woke the session."""
