"""Turn an original into releases."""
