"""What a learner sees and can do under the 1983 rules."""
