"""Users' own labels and corrections: the log, the queues and agreement."""
