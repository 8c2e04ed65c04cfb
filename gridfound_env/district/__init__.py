"""The GRIDFOUND rules. § cites the manual and G a ruling; `docs/rules.md` has both."""
