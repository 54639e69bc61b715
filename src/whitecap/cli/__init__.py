"""The `whitecap` command."""


def _main() -> None:
    import sys

    if sys.argv[1:2] == ["run"]:
        from ._run_start import start_if_well_formed

        start_if_well_formed(sys.argv[2:])

    from ._signals import unwinding_on_signals

    with unwinding_on_signals():
        from ._app import run

        sys.exit(run(sys.argv[1:]))
