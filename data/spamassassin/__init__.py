"""Turns SpamAssassin's meta rules into formulas, and finds their predicates' outcomes on mail.

This approximates SpamAssassin's rendering of a message; it is not SpamAssassin.
Text is held as Latin-1 strings and matched with ASCII classes, as Perl matches bytes.
"""
