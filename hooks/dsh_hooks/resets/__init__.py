"""Opening a new window: the request, the span that is replaced, the outcome, and requests that nobody took."""
