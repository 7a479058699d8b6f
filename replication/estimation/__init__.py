"""From people to labelled estimates: tables, models, combining rules and their overlap."""
