"""The checks that rules, audits and profiles are made of."""
