"""Finds the columns that identify people, by their values or by their names."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats, Ints
from auditor.table.hints import name_words
from auditor.table.text import among, matches

#: A column is judged by so many of its different values.
JUDGED_VALUES = 300
#: A column called `customer` or `owner` with more values than this lists people, not kinds of them.
FEW_KINDS = 10
#: Phone, passport and account numbers are at least this large, and counts of them are not.
LONG_NUMBER = 1e6

_STREETS = "st|street|road|rd|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way|court|ct|place|close"
# Written for both Python's and Arrow's regular expressions.
_CONTACT = "(?i)" + "|".join(
    [
        r"[^\s@]@[^\s@]+\.[a-z]{2}",  # an e-mail address, perhaps beside a name
        r"^(tel:? ?)?[+(]{0,2}\d([-./ ()]{0,2}\d){8,18}( ?(x|ext\.?) ?\d+)?$",  # a phone or card
        r"^\d{3}[-.]\d{4}$",
        r"^(\d{4,6})?[-*x• ]{4,}\d{4}$",  # a masked card
        r"^[a-z]{2}\d\d( ?[a-z\d]{4}){3,7}( ?[a-z\d]{1,3})?$",  # an IBAN
        r"^\d{1,3}(\.\d{1,3}){3}$",  # an IP address
        rf"^\d+[a-z]?,? ([a-z'.]+ ){{1,3}}({_STREETS})\b",
        r"^\d+,? (rue|avenue|boulevard) |(stra(ss|ß)e|str\.|weg|gasse|straat) \d",
    ]
)
#: Bands such as 10000-19999, and dates with an hour, have as many digits as a phone number.
_NO_CONTACT = r"^\d+(00|01) ?- ?\d+(00|99)$|^\d{4}-\d\d-\d\d[ /]"

_PEOPLE = (
    "customer|cust|client|user|member|subscriber|patient|respondent|participant|employee|emp|"
    "student|pupil|person|visitor|guest|passenger|buyer|seller|owner|manager|agent|rep|advisor|"
    "representative|salesperson|salesman|contact|author|doctor|physician|nurse|teacher|driver|"
    "applicant|candidate|donor|tenant|host|holder|cardholder|recipient|sender|assignee|reviewer|"
    "interviewer|supervisor|cashier|player|staff|parent|spouse|payee|beneficiary|kunden?|cliente"
)
_PARTS = "first|last|full|given|family|middle|maiden|nick|sur|fore|display|screen|f|l|vor|nach"
_PERSON_NAME = re.compile(
    rf"(.* )?(({_PARTS}|{_PEOPLE})( ?s)? ?(name|nm)s?|name of (the )?({_PEOPLE})|your name|"
    r"pr[eé]nom|apellidos?|cognome|achternaam|voornaam|(nom|nombre|nome) (du |del? )?cliente?|"
    r"(e ?mail|street|home|postal|billing|shipping|mailing) address|address (line )?1)( \d)?"
)
_PERSON = re.compile(
    rf"name|nom|nombre|nome|naam|login|(.* )?({_PEOPLE}|assigned to|"
    r"(created|modified|updated|approved|reviewed|sold|handled|entered|submitted|signed) by)"
)
_NUMBERED = re.compile(
    r"(.* )?(e ?mail|(tele|cell ?)?phone|telefon(nummer)?|tel|mobile|cell|fax|msisdn|contact|"
    r"(credit ?)?card|cc|pan|passport|ssn|social security|national (id|insurance)|nhs|iban|"
    r"bank account|tax id|licen[cs]e|addr(ess)?|adresse)( ?(number|num|no|nr|#))?( \d)?"
)
#: Ana Ruiz, Ruiz, Ana or A. de Ruiz.
_FULL_NAME = r"^\p{Lu}[^\s\d]*( [^\s\d]+){0,3} \p{Lu}[^\s\d]*$"
_ANSWERS = ("true", "false", "yes", "no", "y", "n", "same", "different")


def is_contact(text: str) -> bool:
    """Whether a value is an address, or a phone, card or account number."""
    return bool(re.search(_CONTACT, text)) and not re.search(_NO_CONTACT, text)


def words_name_people(name: str, words: pa.Array, counts: Ints) -> bool:
    """`words` are a column's different values, and `counts` say how many rows hold each."""
    distinct, called = len(words), name_words(name)
    common = np.argsort(-counts, kind="stable")[:JUDGED_VALUES]
    words, counts = pc.utf8_slice_codeunits(words.take(common), 0, 200), counts[common]
    if not distinct or among(pc.utf8_lower(words), _ANSWERS).all():
        return False
    if matches(words, r"[\d@]").any():
        contacts = matches(words, _CONTACT) & ~matches(words, _NO_CONTACT)
        if max(contacts.mean(), np.average(contacts, weights=counts)) >= 0.5:
            return True
    if _PERSON_NAME.fullmatch(called):
        return True
    if _NUMBERED.fullmatch(called) and matches(words, r"@|\d.*\d.*\d.*\d|^\d+ \w+ \w").mean() > 0.5:
        return True
    if not _PERSON.fullmatch(called):
        return False
    if matches(words, r"\d").mean() > 0.5:
        return False  # customer numbers are keys, but say nothing of who is meant
    # "First Owner" under `owner` is a kind of person.
    kinds = matches(pc.utf8_lower(words), re.escape(called.split()[-1]))
    named = matches(words, _FULL_NAME) & ~kinds
    return distinct > FEW_KINDS or (distinct > 2 and bool(named.mean() > 0.8))


def numbers_name_people(name: str, distinct: Floats) -> bool:
    """Whether a column's different, sorted numbers are those of phones, cards or passports."""
    if not len(distinct) or np.median(distinct) < LONG_NUMBER or (distinct % 1).any():
        return False
    if _NUMBERED.fullmatch(name_words(name)):
        return True
    cards = [f"{value:.0f}" for value in distinct[:JUDGED_VALUES].tolist() if 1e12 < value < 1e16]
    judged = min(len(distinct), JUDGED_VALUES)
    return judged > 2 and sum(map(_has_check_digit, cards)) > 0.9 * judged


def _has_check_digit(digits: str) -> bool:
    """Luhn's test, which every card number passes and one other number in ten."""
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in weighted) % 10 == 0
