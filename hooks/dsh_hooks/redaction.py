"""What is kept from a reader of a session: the texts that were forgotten, and as a rule credentials too."""

from collections.abc import Iterable
from typing import Any

from dsh_hooks.credentials import mask, mask_cut_end, may_hold_credentials
from dsh_hooks.forgotten import Forgotten, TextPrint


class Redaction(Forgotten):
    """Blanks forgotten texts and, with `masks`, credentials. A session's own comes from `archive.redaction_of`.

    It is applied to each event and note while that is still whole, since the half of a credential is found by no rule.
    """

    def __init__(self, prints: Iterable[TextPrint] = (), *, masks: bool = False) -> None:
        super().__init__(prints)
        self.masks = masks
        self.stamp += " masked" if masks else ""

    def __bool__(self) -> bool:
        return self.masks or bool(self.prints)

    def may_change(self, data: bytes) -> bool:
        """Tell quickly whether some JSON is worth blanking."""
        return bool(self.prints) or (self.masks and may_hold_credentials(data))

    def blank_event(self, type: str, data: Any, *, may_change: bool) -> Any:
        """Return an event's data, blanked. `may_change` is what that method said of its JSON.

        DSH makes a title by cutting the first message short, even inside a credential.
        """
        data = self.blank_data(data) if may_change else data
        if self.masks and type == "session/title" and isinstance(data, dict) and isinstance(data.get("title"), str):
            return data | {"title": mask_cut_end(data["title"])}
        return data

    def blank(self, text: str) -> str:
        """Blank the forgotten texts, and mask the credentials in what is left."""
        text = super().blank(text)
        return mask(text) if self.masks else text
