"""Every word that the hooks address to the model, one module a feature, with both languages side by side."""

from dsh_realms import Language, Text

__all__ = ["Language", "Text"]
