"""The process that starts programs, and ends them when kubesim goes. It imports only the standard library.

It is a process of its own because entering a namespace needs privileges that only the inside of a user namespace gives,
and because something must be left to clean up after a SIGKILL.
"""
