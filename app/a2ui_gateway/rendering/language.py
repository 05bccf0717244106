"""The visitor's locale, and the gateway's own words in it."""

from codecs import BOM_UTF8
from functools import cache, lru_cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

FOLDER = Path(str(files("a2ui_gateway.templates"))) / "locales"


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


def translations(locale: str, folders: tuple[Path, ...] = ()) -> NullTranslations:
    """From `locales/` in each of `folders` and then our own; pt_BR.po comes before pt.po."""
    return _compile(_catalogs(locale, folders))


@lru_cache(256)
def _catalogs(locale: str, folders: tuple[Path, ...]) -> tuple[Path, ...]:
    names = dict.fromkeys([locale, locale.partition("_")[0]])
    places = [*(folder / "locales" for folder in folders), FOLDER]
    return tuple(file for place in places for name in names if (file := place / f"{name}.po").is_file())


@cache
def _compile(catalogs: tuple[Path, ...]) -> NullTranslations:
    words = NullTranslations()
    for file in catalogs:
        compiled = BytesIO()
        write_mo(compiled, read_po(BytesIO(file.read_bytes().removeprefix(BOM_UTF8))))
        words.add_fallback(GNUTranslations(BytesIO(compiled.getvalue())))
    return words
