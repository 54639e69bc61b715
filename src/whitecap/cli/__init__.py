"""The `whitecap` command."""


def _main() -> None:
    import sys

    from ._signals import unwinding_on_signals

    with unwinding_on_signals():
        from ._app import run

        sys.exit(run(sys.argv[1:]))
