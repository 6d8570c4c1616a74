"""`python -m kubesim`."""

from .cli.main import main

main()
