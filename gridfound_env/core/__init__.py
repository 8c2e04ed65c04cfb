"""What do rulesets share? The board, chance, yields, turns, rewards and the `Ruleset` seam."""
