"""The results of an evaluation, for a terminal, a spreadsheet or a browser."""
