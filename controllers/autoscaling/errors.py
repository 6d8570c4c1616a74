"""Why an autoscaler has no number to go by."""


class FetchError(Exception):
    """A metrics API gave no value."""


class NoMetric(Exception):
    """A metric from which no count follows. The text is for the autoscaler's condition."""

    def __init__(self, text: str, preface: str = "") -> None:
        super().__init__(text)
        self.preface = preface  # that the text has in the Event that sums up a failed look
