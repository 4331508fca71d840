"""The work in hand: the parts of a brief that come from what the session did, not from what was said."""
