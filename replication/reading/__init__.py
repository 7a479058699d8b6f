"""Step 1: study files, data files and published tables become typed values and pandas frames."""
