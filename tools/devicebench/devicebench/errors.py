"""The failures that are shown to the user as a message, with no traceback."""

from pydantic import ValidationError


class Error(Exception):
    """Bad input, or a step on this computer that failed."""


class DeviceError(Error):
    """One device cannot go on. The others can."""


class HangError(DeviceError):
    """A command on a device ran out of time."""


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    field = ".".join(map(str, problem["loc"]))
    return f"{field}: {problem['msg']}" if field else problem["msg"]
