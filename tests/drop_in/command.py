"""`whitecap run`, and its report."""

RUN = ("-m", "whitecap", "run")


def report_rows(stderr):
    """(function, place, calls) for each row of a report but the total."""
    lines = stderr.partition("whitecap: accelerated calls\n")[2].splitlines()[1:-1]
    return [(words[0], " ".join(words[1:-2]), int(words[-2])) for words in map(str.split, lines)]
