"""Declarative transform steps and the ways of keeping history."""
