"""How two runs differ. See docs/workbench.md.

gap       `riffle.diff`, which puts the next four together
pairing   whether the runs saw the same items
spending  what each paid, by filter, by purpose and by stretch
parting   where they first did different things
findings  the result, as data
wording   the result, as sentences and tables
contents  `riffle.first_difference`: where two logs that should be equal are not
rows      reads two logs side by side
"""
