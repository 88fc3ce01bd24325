"""Giving a column of text the type that all of its values fit."""
