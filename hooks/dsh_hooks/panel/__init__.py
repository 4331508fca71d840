"""What the user sees of a session's context in DSH's web UI: the panel, and a mark at each new window.

`hook` has the commands and routes, and `service` gathers their answers. `overview` describes the present window,
`marks` the earlier ones, and `lists` the notes and the hits of a search.
"""
