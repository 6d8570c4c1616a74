"""The rules of each built-in kind: a folder for each API group, a file for each kind."""
