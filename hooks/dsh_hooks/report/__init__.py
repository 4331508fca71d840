"""A stored session's context, after the fact: `survey` gathers it, `page` draws it."""
