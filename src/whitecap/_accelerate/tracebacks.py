"""Keeps the frames that stand between a script and a library out of its tracebacks."""


def hide_own_frames(error: BaseException) -> None:
    """For a handler that then says `raise`, which, unlike `raise error`, does not add its frame again."""
    entry = error.__traceback__
    while entry and entry.tb_frame.f_globals.get("__package__") == __package__:
        entry = entry.tb_next
    error.__traceback__ = entry
