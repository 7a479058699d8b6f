"""What a notebook talks to: its people, its page and its results."""

from replication.chapters.chapter import Chapter
from replication.chapters.prose import say, text

__all__ = ["Chapter", "say", "text"]
