"""The errors that users see."""


class LipscribeError(Exception):
    """Bad input. The message is one line: the file, the cause and the remedy."""


class Terminated(SystemExit):
    """SIGTERM. Like Ctrl+C, it is no `Exception`, so that nothing takes it for a failed trial."""

    def __init__(
        self, code: object = "Stopped before the end. Run the same command to go on."
    ) -> None:
        super().__init__(code)
