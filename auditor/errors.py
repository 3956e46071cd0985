"""The one exception that users can mend themselves."""


class InputError(ValueError):
    """Bad usage or unreadable input. The message names the cause and, where known, the fix."""
