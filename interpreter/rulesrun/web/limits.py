"""What a visitor can make the server hold or do."""

TABLES = 50
BROWSERS_PER_LINK = 12
NAME_LENGTH = 24

# A longer message is refused with a sentence. One beyond FRAME_BYTES is not read: the socket closes.
MESSAGE_BYTES = 8_000
FRAME_BYTES = 256_000

UNSENT_MESSAGES = 200  # a browser that falls further behind is dropped, and starts afresh
THREADS_FOR_BOTS = 4
