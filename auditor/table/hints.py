"""What a column's name says about whether it identifies something."""

import re
from enum import Enum, auto

from auditor.source.names import is_nameless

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


def name_hint(name: str) -> Hint:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    words = " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
    if _CERTAIN.fullmatch(words):
        return Hint.CERTAIN
    if _LIKELY.fullmatch(words):
        return Hint.LIKELY
    if _POSSIBLE.fullmatch(words) or is_nameless(name):
        return Hint.POSSIBLE
    return Hint.NAME if words.endswith("name") else Hint.NONE
