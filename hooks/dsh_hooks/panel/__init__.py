"""What the user sees of a session's context in DSH's web UI: the panel, and a mark at each new window.

`hook` has the commands and routes, and `service` gathers their answers. `overview` works out the figures of the present
window and `windows` follows the earlier ones. `marks` and `wording` put both into the page's language, and `notes` and
`hits` shape the two lists.
"""
