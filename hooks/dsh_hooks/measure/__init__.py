"""How full a window is: what fills it, where it will compact, and the room between."""
