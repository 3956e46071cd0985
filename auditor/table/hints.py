"""What a column's name says about whether it identifies something, or is a date."""

import re
from enum import Enum, auto

from auditor._utils.names import is_nameless

_THINGS = (
    "customer|cust|client|user|account|acct|member|subscriber|patient|subject|respondent|"
    "participant|employee|student|household|person|visitor|session|order|invoice|transaction|"
    "ticket|receipt|product|item|stock|store|record|row|case|policy|contract|serial|device|"
    "kunden?|kunde"
)
_SERIALS = "no|nr|num|number|nummer|code|ref|reference|#"
_CERTAIN = re.compile(
    r"(.* )?(id|uuid|guid|identifier|pk|ssn|iban|isbn)( \d+)?|(id|pk) .*|.+ key|"
    rf"({_THINGS})(id|key)|rownames?|row names?|level 0"
)
_LIKELY = re.compile(
    rf"(.* )?({_THINGS}) ?({_SERIALS})|{_THINGS}|"
    r"(.* )?(zip|zip ?code|post ?code|postal code|plz|sku|ean|e ?mail|phone( number| no)?)"
)
_POSSIBLE = re.compile(rf"(.* )?({_SERIALS})|index|idx|key")
_AMOUNT = re.compile(rf"(total|avg|average|mean|median|sum) .* ({_SERIALS})|stock")
_DATE = re.compile(r"(.* )?(?<!to )(date|datetime|timestamp|datum|dob)|date of .*|\w+ed (at|on)")


class Hint(Enum):
    #: customer_id
    CERTAIN = auto()
    #: customer number, postcode: an identifier if it has many values.
    LIKELY = auto()
    #: purchase_num: as often a count.
    POSSIBLE = auto()
    #: last_name
    NAME = auto()
    NONE = auto()


def name_words(name: str) -> str:
    """`customerID_2` as `customer id 2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def is_named_like_a_date(name: str) -> bool:
    return _DATE.fullmatch(name_words(name)) is not None


def name_hint(name: str) -> Hint:
    words = name_words(name)
    if _AMOUNT.fullmatch(words):
        return Hint.NONE
    if _CERTAIN.fullmatch(words):
        return Hint.CERTAIN
    if _LIKELY.fullmatch(words):
        return Hint.LIKELY
    if _POSSIBLE.fullmatch(words) or is_nameless(name):
        return Hint.POSSIBLE
    return Hint.NAME if words.endswith("name") else Hint.NONE
