"""Puts the user's own names in the place of the built ones."""

from collections.abc import Mapping
from dataclasses import replace

from auditor.segments.names import renamed
from auditor.segments.profiles import Profiles
from auditor.segments.slicing import Slicing


def with_own_names(
    profiles: Profiles, slicing: Slicing | None, names: Mapping[str, str]
) -> tuple[Profiles, Slicing | None, tuple[str, ...]]:
    """The segments and slices renamed, and the keys of `names` that match none of them.

    A key is a built name, or a segment's number. No number names a slice, or the names of last
    month's segments would pass to this month's arbitrary slices.
    """
    segments = profiles.segments if len(profiles.segments) > 1 else ()
    slices = slicing.profiles.segments if slicing else ()
    segment_keys = {key: s.number for s in segments for key in (str(s.number), s.name)}
    slice_keys = {each.name: each.number for each in slices}

    # A segment that a baseline has handed on already has the user's name, and not its built one.
    held = {each.name for each in segments}

    def given(keys: Mapping[str, int]) -> dict[int, str]:
        return {number: names[key] for key, number in keys.items() if key in names}

    return (
        renamed(profiles, given(segment_keys)),
        slicing and replace(slicing, profiles=renamed(slicing.profiles, given(slice_keys))),
        tuple(
            key for key in names if key not in segment_keys | slice_keys and names[key] not in held
        ),
    )
