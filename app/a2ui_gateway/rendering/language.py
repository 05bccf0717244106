"""The visitor's locale, and the gateway's own words in it."""

from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

from babel import Locale, UnknownLocaleError
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

FOLDER = files("a2ui_gateway.templates") / "locales"
UNTRANSLATED = NullTranslations()


def N_(message: str) -> str:
    """Marks a sentence for the catalogs. The template that shows it translates it."""
    return message


@lru_cache(256)
def choose_locale(accept_language: str) -> str:
    """The first locale in the header that CLDR knows. Browsers list them by preference."""
    for choice in accept_language.split(",")[:8]:
        try:
            return str(Locale.parse(choice.partition(";")[0].strip().replace("_", "-"), sep="-"))
        except (ValueError, UnknownLocaleError):
            continue
    return "en_US"


def direction(locale: str) -> str:
    return Locale.parse(locale).text_direction


def translations(locale: str) -> NullTranslations:
    return _translations(locale.partition("_")[0])


@cache
def _translations(language: str) -> NullTranslations:
    file = FOLDER / f"{language}.po"
    if not file.is_file():
        return UNTRANSLATED
    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(file.read_bytes())))
    return GNUTranslations(BytesIO(compiled.getvalue()))
