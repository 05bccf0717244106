"""What an agent's prompt says of the basic catalog, and how that differs between versions."""

from a2ui_gateway.protocol.changes import Json

COMPONENTS = {
    "Text": "Text, with simple Markdown.",
    "Image": "A picture from a URL.",
    "Icon": "A small symbol, by name.",
    "Video": "A video player.",
    "AudioPlayer": "A sound player.",
    "Row": "Children side by side.",
    "Column": "Children one below another.",
    "List": "A list of children, usually one component repeated over the items at a path.",
    "Card": "A raised box around one child. Use a Column to put several in it.",
    "Tabs": "Shows one of several children, each under a title.",
    "Modal": "A dialog with one child as its content, opened by a click on another.",
    "Divider": "A separating line.",
    "Button": "Sends its action when clicked. Its child, usually a Text, is its label.",
    "TextField": "A box to type in. What is typed is written to the path that its value is bound to.",
    "CheckBox": "A box to tick. It writes true or false to the path that its value is bound to.",
    "ChoicePicker": "A choice among options. It writes a list of the chosen values, even if there is one.",
    "Slider": "A number chosen from a range.",
    "DateTimeInput": "A date, a time or both, as ISO 8601 text.",
}
CHECKABLE = {"Button", "TextField", "CheckBox", "ChoicePicker", "Slider", "DateTimeInput"}
LACKS = {
    "v0.8": {
        "Video": "posterUrl",
        "Row": "justify=stretch",
        "Column": "justify=stretch",
        "List": "listStyle",
        "Button": "variant",
        "TextField": "placeholder",
        "ChoicePicker": "label variant",
        "Slider": "steps",
        "DateTimeInput": "label min max",
    },
    "v0.9": {
        "Video": "posterUrl",
        "TextField": "placeholder variant=date",
        "ChoicePicker": "maxAllowedSelections",
        "Slider": "steps",
    },
    "v1.0": {
        "Text": "variant=h1 variant=h2 variant=h3 variant=h4 variant=h5",
        "List": "listStyle",
        "TextField": "validationRegexp variant=date",
        "ChoicePicker": "maxAllowedSelections",
    },
}
"""The properties, and the values of properties, that the gateway reads and a version does not have."""
V0_8_ICONS = """accountCircle add arrowBack arrowForward attachFile calendarToday call camera check close
delete download edit event error favorite favoriteOff folder help home info locationOn lock lockOpen mail menu
moreVert moreHoriz notificationsOff notifications payment person phone photo print refresh search send
settings share shoppingCart star starHalf starOff upload visibility visibilityOff warning"""
LATER_ICONS = """fastForward pause play rewind skipNext skipPrevious stop volumeDown volumeMute volumeOff
volumeUp"""
THEME: Json = {
    "primaryColor": {"type": "string", "pattern": "^#[0-9a-fA-F]{6}$"},
    "iconUrl": {"type": "string", "format": "uri"},
    "agentDisplayName": {"type": "string"},
}
STYLES: Json = {"primaryColor": THEME["primaryColor"], "font": {"type": "string"}}

_TEXT, _NUMBER, _TRUTH = ({"type": kind, "bound": True} for kind in ("string", "number", "boolean"))
_ANY, _PLAIN, _TRUTHS = {"bound": True}, {"type": "number"}, {"type": "array", "items": _TRUTH, "minItems": 2}


def _function(returns: str, description: str, needs: int = 1, **args: object) -> Json:
    """The first `needs` arguments are required."""
    parameters = {"type": "object", "properties": args, "required": list(args)[:needs]}
    return {"description": description, "args": parameters, "returnType": returns}


_CHECK = "validationResult"
FUNCTIONS = {
    "required": _function(_CHECK, "Passes unless the value is missing or empty.", value=_ANY),
    "regex": _function(_CHECK, "Passes if the pattern is found.", 2, value=_TEXT, pattern={"type": "string"}),
    "length": _function(
        _CHECK, "Passes if the length is within bounds.", value=_TEXT, min=_PLAIN, max=_PLAIN
    ),
    "numeric": _function(_CHECK, "Passes for a number within bounds.", value=_NUMBER, min=_PLAIN, max=_PLAIN),
    "email": _function(_CHECK, "Passes for an email address.", value=_TEXT),
    "and": _function("boolean", "True if all the values are.", values=_TRUTHS),
    "or": _function("boolean", "True if any of the values is.", values=_TRUTHS),
    "not": _function("boolean", "The opposite of the value.", value=_TRUTH),
    "formatString": _function(
        "string",
        "Fills in ${/a/path}, ${relative/path} and calls such as ${formatNumber(value: ${/total})}.",
        value=_TEXT,
    ),
    "formatNumber": _function(
        "string", "A number in the visitor's locale.", value=_NUMBER, decimals=_NUMBER, grouping=_TRUTH
    ),
    "formatCurrency": _function(
        "string",
        "An amount of money. The currency is an ISO 4217 code.",
        2,
        value=_NUMBER,
        currency=_TEXT,
        decimals=_NUMBER,
        grouping=_TRUTH,
    ),
    "formatDate": _function(
        "string", "An ISO 8601 date, by a Unicode TR35 pattern such as MMM d.", 2, value=_ANY, format=_TEXT
    ),
    "pluralize": _function(
        "string",
        "The wording that suits a count.",
        2,
        value=_NUMBER,
        **dict.fromkeys(("other", "zero", "one", "two", "few", "many"), _TEXT),
    ),
    "openUrl": _function("void", "As a Button's action, opens a link.", url=_TEXT),
}
