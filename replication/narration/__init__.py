"""Step 7: results become sentences, tables and figures."""
