"""What rulesets share: compilation, chance, the board, yields and the `Ruleset` seam."""
