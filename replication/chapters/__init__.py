"""Step 8: what a notebook needs from the build: its data, its releases, a place for results."""

from replication.chapters.chapter import Chapter
from replication.narration.prose import count, listing, number, say, text

__all__ = ["Chapter", "count", "listing", "number", "say", "text"]
