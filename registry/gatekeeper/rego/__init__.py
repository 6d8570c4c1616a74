"""Rego, which the program `opa` compiles and runs."""
