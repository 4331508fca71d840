"""Chooses the language in which a session's model is addressed."""

from typing import cast

from dsh_base.config.settings import Settings
from dsh_base.i18n import Language
from dsh_base.services import Languages
from dsh_realms.core.realm import Realm


def language_of(settings: Settings, realm: Realm, session_id: str) -> Language:
    """Return the configured language or, for "auto", the one that the session's user types in."""
    if settings.language != "auto":
        return settings.shared_language
    languages = cast(Languages | None, realm.resolve(Languages.service_name))
    return (languages and languages.of(session_id)) or settings.shared_language
